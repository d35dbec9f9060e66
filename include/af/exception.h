/* Errors. */
#ifndef AF_EXCEPTION_H
#define AF_EXCEPTION_H

#include <af/defines.h>

AF_BEGIN_C

/* Takes this thread's last error text, at most 1,024 bytes, and clears it. Free it with
 * af_free_host. `len` may be null. */
AFAPI void af_get_last_error(char** msg, dim_t* len);

/* A static phrase for the code. */
AFAPI const char* af_err_to_string(af_err err);

AF_END_C

#ifdef __cplusplus

#include <exception>
#include <ostream>

namespace af {

/* What every C++ function throws: the C function's code and its error text. */
class AFAPI exception : public std::exception {
  public:
    exception();
    exception(const char* msg);
    exception(const char* file, unsigned line, af_err err);
    exception(const char* msg, const char* file, unsigned line, af_err err);
    exception(const char* msg, const char* func, const char* file, unsigned line, af_err err);
    /* `msg` becomes the whole text. */
    exception(af_err err, const char* msg);

    af_err err() const { return code_; }
    const char* what() const noexcept override { return text_; }

    friend std::ostream& operator<<(std::ostream& stream, const exception& e) {
        return stream << e.what();
    }

  private:
    char text_[1024];
    af_err code_;
};

}  // namespace af

#endif

#endif
