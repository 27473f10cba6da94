// Debian has fmt only as a shared library, which Steam's container lacks, so its compiled part is built here
// from its headers. Whatever another version of fmt needs beyond this still comes from its library.
#include <fmt/format-inl.h>

#if FMT_VERSION / 10000 == 9
namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl(locale_ref);
template char decimal_point_impl(locale_ref);
template void vformat_to(buffer<char>&, string_view, format_args, locale_ref);

}  // namespace fmt::detail
#endif
