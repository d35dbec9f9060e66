/* Arithmetic sequences, as indices and as values. */
#ifndef AF_SEQ_H
#define AF_SEQ_H

#include <af/defines.h>

/* Both ends are included. As an index, a negative end counts from the back: -1 is the last. */
typedef struct af_seq {
    double begin, end, step;
} af_seq;

/* The whole of a dimension. */
static const af_seq af_span __attribute__((unused)) = {1, 1, 0};

AF_BEGIN_C
AFAPI af_seq af_make_seq(double begin, double end, double step);
AF_END_C

#ifdef __cplusplus
namespace af {

class AFAPI seq {
  public:
    af_seq s;
    size_t size;
    bool m_gfor; /* the loop variable of a gfor */

    /* 0 to length - 1. A negative length is an end point instead, as in seq(end). */
    seq(double length = 0);
    seq(double begin, double end, double step = 1);
    seq(const af_seq& range);
    seq(seq other, bool is_gfor);
    ~seq();

    seq& operator=(const af_seq& range);

    /* The values, as an f32 column. */
    operator array() const;

    seq operator-() { return *this * -1.0; }
    seq operator+(double x) { return seq(s.begin + x, s.end + x, s.step); }
    seq operator-(double x) { return *this + -x; }
    seq operator*(double x) { return seq(s.begin * x, s.end * x, s.step * x); }
    friend seq operator+(double x, seq range) { return range + x; }
    friend seq operator-(double x, seq range) { return -range + x; }
    friend seq operator*(double x, seq range) { return range * x; }

  private:
    void init(double begin, double end, double step);
};

extern AFAPI int end;  /* the last index of a dimension */
extern AFAPI seq span; /* all of a dimension */

}  // namespace af
#endif

#endif
