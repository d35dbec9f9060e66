#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <thread>
#include <utility>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Random);

using Words = std::array<uint32_t, 4>;

Words philox(uint64_t counter, uint64_t seed) {
    Words x{uint32_t(counter), uint32_t(counter >> 32), 0, 0};
    for (uint32_t round = 0; round < 10; ++round) {
        const uint64_t first = uint64_t{0xD2511F53} * x[0];
        const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
        x = {uint32_t(second >> 32) ^ x[1] ^ (uint32_t(seed) + round * 0x9E3779B9),
             uint32_t(second),
             uint32_t(first >> 32) ^ x[3] ^ (uint32_t(seed >> 32) + round * 0xBB67AE85),
             uint32_t(first)};
    }
    return x;
}

std::array<uint32_t, 2> threefry(uint64_t counter, uint64_t seed, uint32_t rounds) {
    const int rotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
    const uint32_t keys[] = {uint32_t(seed), uint32_t(seed >> 32),
                             0x1BD11BDA ^ uint32_t(seed) ^ uint32_t(seed >> 32)};
    uint32_t a = uint32_t(counter) + keys[0];
    uint32_t b = uint32_t(counter >> 32) + keys[1];
    for (uint32_t round = 1; round <= rounds; ++round) {
        a += b;
        b = std::rotl(b, rotations[(round - 1) % 8]) ^ a;
        if (round % 4 == 0) {
            a += keys[round / 4 % 3];
            b += keys[(round / 4 + 1) % 3] + round / 4;
        }
    }
    return {a, b};
}

/// The bits of each element of one array.
struct Stream {
    af_random_engine_type engine;
    uint64_t seed;
    uint64_t counter;
    size_t size;

    uint64_t operator[](size_t element) const {
        const size_t block = 256 * 16 / size;
        const uint64_t call = counter + element / block * block + element % 256;
        Words words = philox(call, seed);
        if (engine == AF_RANDOM_ENGINE_THREEFRY) {
            const auto first = threefry(call, seed, 16);
            const auto second = threefry(call + block / 2, seed, 16);
            words = {first[0], first[1], second[0], second[1]};
        }
        uint64_t bits = 0;
        std::memcpy(&bits, reinterpret_cast<char*>(words.data()) + element % block / 256 * size,
                    size);
        return bits;
    }

    double unit(size_t element) const {
        const uint64_t bits = (*this)[element];
        return size == 8 ? std::fma(double(std::rotl(bits, 32)), 0x1p-64, 0x1p-65)
                         : std::fma(float(bits), 0x1p-32F, 0x1p-33F);
    }

    double uniform(size_t element) const {
        return size == 8 ? 1 - unit(element) : 1 - float(unit(element));
    }

    double normal(size_t element) const {
        const double angle = 2 * std::numbers::pi * unit(element & ~size_t{256});
        const double radius = std::sqrt(-2 * std::log(unit(element | 256)));
        return radius * (element & 256 ? std::cos(angle) : std::sin(angle));
    }
};

constexpr dim_t count = 4500;
constexpr uint64_t seed = 0x123456789ABCDEF;

Reals take(const Stream& stream, double (Stream::*value)(size_t) const) {
    return tabulate(count, [&](const Point& point) { return (stream.*value)(point[0]); });
}

TEST_P(Random, ReferencesGiveThePublishedVectors) {
    EXPECT_EQ(philox(0, 0), (Words{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}));
    EXPECT_EQ(threefry(0, 0, 20), (std::array<uint32_t, 2>{0x6b200159, 0x99ba4efe}));
}

TEST_P(Random, EachThreadStartsAtSeedZero) {
    af::setSeed(77);
    std::thread([&] {
        af::setBackend(GetParam());
        EXPECT_TRUE(matches(af::randu(5), column({0.6010, 0.0278, 0.9806, 0.2126, 0.0655}), 1e-4));
    }).join();
    EXPECT_EQ(af::getSeed(), 77U);
}

TEST_P(Random, CounterEnginesFollowTheirStreams) {
    for (const auto type : {AF_RANDOM_ENGINE_PHILOX, AF_RANDOM_ENGINE_THREEFRY}) {
        SCOPED_TRACE(type);
        af::randomEngine engine(type, seed);
        uint64_t counter = 0;
        const auto next = [&](size_t size) {
            return Stream{type, seed, std::exchange(counter, counter + count), size};
        };
        EXPECT_TRUE(matches(af::randu(count, f32, engine), take(next(4), &Stream::uniform)));
        EXPECT_TRUE(matches(af::randu(count, f64, engine), take(next(8), &Stream::uniform)));
        EXPECT_TRUE(matches(af::randn(count, f32, engine), take(next(4), &Stream::normal), 1e-5));
        const Stream bytes = next(1);
        EXPECT_TRUE(matches(af::randu(count, u8, engine),
                            tabulate(count, [&](const Point& p) { return double(bytes[p[0]]); })));
    }
}

TEST_P(Random, OtherTypesComeFromTheSameBits) {
    const auto draw = [](dim_t length, af::dtype type) {
        af::setSeed(seed);
        return af::randu(length, type);
    };
    const Stream bytes{AF_RANDOM_ENGINE_PHILOX, seed, 0, 1};
    EXPECT_TRUE(matches(draw(count, b8),
                        tabulate(count, [&](const Point& p) { return double(bytes[p[0]] & 1); })));

    const Stream halves{AF_RANDOM_ENGINE_PHILOX, seed, 0, 2};
    const auto half = [&](const Point& p) { return 1 - double(halves[p[0]]) / 65536; };
    EXPECT_TRUE(matches(draw(count, f16), tabulate(count, half), 1e-3));

    std::vector<unsigned long long> wide(count);
    draw(count, u64).host(wide.data());
    EXPECT_EQ(wide[777], (Stream{AF_RANDOM_ENGINE_PHILOX, seed, 0, 8}[777]));

    const Reals parts = download(draw(2 * count, f32));
    EXPECT_EQ(downloadComplex(draw(count, c32)).values[900],
              Complex(parts.values[1800], parts.values[1801]));
}

TEST_P(Random, UniformStaysBelowOne) {
    constexpr size_t roundsUp = 47353666;
    ASSERT_EQ((Stream{AF_RANDOM_ENGINE_PHILOX, 0, 0, 4}.uniform(roundsUp)), 1);
    af::setSeed(0);
    EXPECT_EQ(af::max<float>(af::randu(roundsUp + 1)), std::nextafter(1.0F, 0.0F));
}

TEST_P(Random, ALazyArrayKeepsItsPlaceInTheStream) {
    af::setSeed(seed);
    const af::array first = af::randu(70000);
    const af::array second = af::randu(count);
    af::setSeed(1);
    EXPECT_TRUE(matches(second, take({AF_RANDOM_ENGINE_PHILOX, seed, 70000, 4}, &Stream::uniform)));
    EXPECT_EQ(download(first).values[69999],
              (Stream{AF_RANDOM_ENGINE_PHILOX, seed, 0, 4}.uniform(69999)));
}

TEST_P(Random, MersenneRestartsWithItsSeedAndDoesNotRepeatItself) {
    af::randomEngine engine(AF_RANDOM_ENGINE_MERSENNE, 5);
    const Reals first = download(af::randu(count, f64, engine));
    af::randomEngine copy = engine;
    Row all = download(af::randu(count, f64, copy)).values;
    all.insert(all.end(), first.values.begin(), first.values.end());
    std::sort(all.begin(), all.end());
    EXPECT_EQ(std::adjacent_find(all.begin(), all.end()), all.end());
    EXPECT_NEAR(sumOf(all) / double(all.size()), 0.5, 0.01);
    engine.setSeed(5);
    EXPECT_TRUE(matches(af::randu(count, f64, engine), first));
}

TEST_P(Random, BadArguments) {
    af_random_engine engine = nullptr;
    EXPECT_EQ(af_create_random_engine(&engine, af_random_engine_type(7), 0), AF_ERR_ARG);
    ASSERT_EQ(af_create_random_engine(&engine, AF_RANDOM_ENGINE_PHILOX, 0), AF_SUCCESS);
    EXPECT_EQ(af_release_random_engine(engine), AF_SUCCESS);
    EXPECT_EQ(af_release_random_engine(engine), AF_ERR_ARG);
    EXPECT_EQ(af_random_engine_set_seed(&engine, 1), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { af::randn(3, s32); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([] { af::randu(3, 0); }), AF_ERR_SIZE);

    // Releasing the lent handle of the default engine does not take the engine away.
    af::setSeed(9);
    ASSERT_EQ(af_get_default_random_engine(&engine), AF_SUCCESS);
    EXPECT_EQ(af_release_random_engine(engine), AF_SUCCESS);
    EXPECT_EQ(af::getDefaultRandomEngine().getSeed(), 9U);
}

}  // namespace
}  // namespace anyfire::test
