// C's operators on short vectors, lane by lane. A scalar operand first takes the lanes' type, and a
// comparison gives -1 for true.
#pragma once

#include "crosscast/sdk/dialect/overloads.hpp"

namespace crosscast::dialect {

#define CROSSCAST_OPERATOR(symbol, result)                                            \
  template <class A, class B, detail::Require<detail::are_vector_operands<A, B>> = 0> \
  inline auto operator symbol(A a, B b) {                                             \
    return result;                                                                    \
  }
#define CROSSCAST_ASSIGNING_OPERATOR(symbol, result)                      \
  CROSSCAST_OPERATOR(symbol, result)                                      \
  template <class T, int Lanes, class B>                                  \
  inline Vector<T, Lanes>& operator symbol##=(Vector<T, Lanes>& a, B b) { \
    return a = a symbol b;                                                \
  }

namespace detail {

/// It leaves alone a program's own operators, such as one that prints a vector to a stream.
template <class A, class B>
inline constexpr bool are_vector_operands =
    (is_vector<A> || is_vector<B>) && !__is_class(Lane<A>) && !__is_class(Lane<B>);

/// The mask of an operand of `&&` or `||`, whose operands have the types A and B.
template <class A, class B, class Operand>
inline auto truth(Operand operand) {
  return call<rows::not_equal>(operand, Choose<is_vector<A>, A, B>{});
}

}  // namespace detail

// clang-format off
CROSSCAST_ASSIGNING_OPERATOR(+, detail::call<rows::add>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(-, detail::call<rows::subtract>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(*, detail::call<rows::multiply>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(/, detail::call<rows::divide>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(%, detail::call<rows::modulo>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(&, detail::call<rows::bit_and>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(|, detail::call<rows::bit_or>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(^, detail::call<rows::bit_xor>(a, b))
CROSSCAST_ASSIGNING_OPERATOR(<<, detail::call<rows::shift_left>(a, detail::convert<A>(b)))
CROSSCAST_ASSIGNING_OPERATOR(>>, detail::call<rows::shift_right>(a, detail::convert<A>(b)))
CROSSCAST_OPERATOR(==, detail::call<rows::equal>(a, b))
CROSSCAST_OPERATOR(!=, detail::call<rows::not_equal>(a, b))
CROSSCAST_OPERATOR(<, detail::call<rows::less>(a, b))
CROSSCAST_OPERATOR(<=, detail::call<rows::less_equal>(a, b))
CROSSCAST_OPERATOR(>, b < a)
CROSSCAST_OPERATOR(>=, b <= a)
CROSSCAST_OPERATOR(&&, (detail::truth<A, B>(a) & detail::truth<A, B>(b)))
CROSSCAST_OPERATOR(||, (detail::truth<A, B>(a) | detail::truth<A, B>(b)))
#undef CROSSCAST_OPERATOR
#undef CROSSCAST_ASSIGNING_OPERATOR
// clang-format on

template <class T, int Lanes>
inline Vector<T, Lanes> operator+(Vector<T, Lanes> a) {
  return a;
}

template <class T, int Lanes>
inline Vector<T, Lanes> operator-(Vector<T, Lanes> a) {
  return detail::call<rows::negate>(a);
}

template <class T, int Lanes>
inline Vector<T, Lanes> operator~(Vector<T, Lanes> a) {
  return detail::call<rows::bit_not>(a);
}

template <class T, int Lanes>
inline auto operator!(Vector<T, Lanes> a) {
  return a == 0;
}

}  // namespace crosscast::dialect
