find_package(rapidcheck REQUIRED)

add_subdirectory(campaign)
