file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tensorcheck_reports STATIC ${sources})
target_link_libraries(tensorcheck_reports PUBLIC tensorcheck_support PRIVATE ICU::uc pugixml::pugixml)

# The page's style sheet and script, as strings.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.css page/report.js)
file(READ page/report.css css)
file(READ page/report.js js)
file(CONFIGURE OUTPUT generated/report_page.h @ONLY CONTENT [[
inline constexpr const char* report_css = R"page(@css@)page";
inline constexpr const char* report_js = R"page(@js@)page";
]])
target_include_directories(tensorcheck_reports PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(tensorcheck_reports PRIVATE TENSORCHECK_VERSION="${PROJECT_VERSION}")
