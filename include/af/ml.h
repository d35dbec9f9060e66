/* Gradients for training networks. */
#ifndef AF_ML_H
#define AF_ML_H

#include <af/defines.h>

AF_BEGIN_C

/* Carries the gradient at the `output` of af_convolve2_nn back to its filter, signal or bias. */
AFAPI af_err af_convolve2_gradient_nn(af_array* out, af_array gradient, af_array signal,
                                      af_array filter, af_array output, unsigned stride_dims,
                                      const dim_t* strides, unsigned padding_dims,
                                      const dim_t* paddings, unsigned dilation_dims,
                                      const dim_t* dilations, af_conv_gradient_type wanted);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI array convolve2GradientNN(const array& gradient, const array& signal, const array& filter,
                                const array& output, dim4 stride, dim4 padding, dim4 dilation,
                                convGradientType wanted);

}  // namespace af
#endif

#endif
