#include "support/cpu_info.h"

#include <cpu_features_macros.h>
#include <fmt/core.h>

#include <map>

#ifdef CPU_FEATURES_ARCH_X86
#include <cpuid.h>
#include <cpuinfo_x86.h>
#elif defined(CPU_FEATURES_ARCH_AARCH64)
#include <cpuinfo_aarch64.h>
#endif

namespace tensorcheck {
namespace {

template <class Features, class Feature>
std::vector<std::string> flags_among(const Features& features, Feature end,
                                     int (*has)(const Features*, Feature),
                                     const char* (*name_of)(Feature)) {
  static const std::map<std::string, std::string> linux_spellings{
      {"avx512bitalg", "avx512_bitalg"},
      {"avx512vbmi2", "avx512_vbmi2"},
      {"avx512vnni", "avx512_vnni"},
      {"avx512vpopcntdq", "avx512_vpopcntdq"},
      {"clfsh", "clflush"},
      {"fma3", "fma"},
      {"rdrnd", "rdrand"},
      {"sha", "sha_ni"},
      {"sse3", "pni"}};
  std::vector<std::string> flags;
  for (int number = 0; number < end; ++number) {
    if (has(&features, Feature(number)) == 0) continue;
    const std::string name = name_of(Feature(number));
    flags.push_back(linux_spellings.contains(name) ? linux_spellings.at(name) : name);
  }
  return flags;
}

}  // namespace

#ifdef CPU_FEATURES_ARCH_X86

std::string cpu_model() {
  std::string brand = cpu_features::GetX86Info().brand_string;
  brand.erase(brand.find_last_not_of(' ') + 1);
  return brand.erase(0, brand.find_first_not_of(' '));
}

std::vector<std::string> cpu_flags() {
  using namespace cpu_features;
  const X86Features features = GetX86Info().features;
  std::vector<std::string> flags =
      flags_among(features, X86_LAST_, GetX86FeaturesEnumValue, GetX86FeaturesEnumName);
  // Known faults may name these two, by which libraries choose kernels. cpu_features 0.7 lacks
  // them.
  unsigned eax = 0;
  unsigned edx = 0;
  unsigned other = 0;
  __get_cpuid_count(7, 0, &other, &other, &other, &edx);
  __get_cpuid_count(7, 1, &eax, &other, &other, &other);
  if (features.avx2 != 0 && (eax & bit_AVXVNNI) != 0) flags.emplace_back("avx_vnni");
  if (features.avx512f != 0 && (edx & bit_AVX512FP16) != 0) flags.emplace_back("avx512_fp16");
  return flags;
}

#elif defined(CPU_FEATURES_ARCH_AARCH64)

std::string cpu_model() {
  const cpu_features::Aarch64Info info = cpu_features::GetAarch64Info();
  return fmt::format("CPU implementer {:#04x}, CPU part {:#05x}", info.implementer, info.part);
}

std::vector<std::string> cpu_flags() {
  using namespace cpu_features;
  return flags_among(GetAarch64Info().features, AARCH64_LAST_, GetAarch64FeaturesEnumValue,
                     GetAarch64FeaturesEnumName);
}

#else

std::string cpu_model() { return {}; }
std::vector<std::string> cpu_flags() { return {}; }

#endif

}  // namespace tensorcheck
