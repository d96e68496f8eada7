/* Compiled once per instruction set, by simd/kernels_body.h. */
#include "judges/linear/vectors.h"
#include "judges/linear/kernels.h"

#define NUMBER float
#define VECTOR vec
#define V(operation) vec_##operation
#define NAMED(name) name##_of_floats
#include "judges/linear/products_body.h"

#define NUMBER double
#define VECTOR dvec
#define V(operation) dvec_##operation
#define NAMED(name) name##_of_doubles
#include "judges/linear/products_body.h"

#include "judges/linear/links_body.h"
#include "judges/linear/system_body.h"

static const ho_linear_kernels linear_kernels = {
    .products = products_of_floats,
    .products_double = products_of_doubles,
    .combine = combine_of_floats,
    .combine_double = combine_of_doubles,
    .multiply = multiply_rows,
    .indicate = indicate_levels,
    .squares = squares_link,
    .logistic = logistic_link,
    .multinomial = multinomial_link,
    .softmax = softmax_rows,
    .factor = factor_system,
    .solve = solve_system,
    .quadratic_form = quadratic_form,
};
