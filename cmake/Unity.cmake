# Most of the time of a source goes to the headers and templates that it shares with its neighbours,
# so those of one target and directory are compiled together. A new file then disturbs no other batch.
# A source with compile options of its own drops out of its batch; give them to a target instead.

# Large directories are cut in two by the alphabet, so that an edit does not cost too much.
set(most_sources_in_batch 16)

function(tensorcheck_batch_sources_of target)
  get_target_property(home ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${home})
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET source FILENAME file)
    file(GLOB neighbours ${directory}/*.cpp)
    list(LENGTH neighbours count)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE batch)
    if(count GREATER most_sources_in_batch AND file STRGREATER m)
      string(APPEND batch _m)
    endif()
    string(MAKE_C_IDENTIFIER ${batch} batch)
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${batch})
  endforeach()
endfunction()

function(tensorcheck_batch_sources_in directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    tensorcheck_batch_sources_of(${target})
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    tensorcheck_batch_sources_in(${subdirectory})
  endforeach()
endfunction()

if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
cmake_language(DEFER CALL tensorcheck_batch_sources_in ${PROJECT_SOURCE_DIR})
