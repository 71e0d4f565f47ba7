# The driver for Jolt. ../run builds it, and it is no part of physim's own build.
cmake_minimum_required(VERSION 3.20)
# Jolt's headers take their definitions from the configuration, and conda-forge's library has only this one.
set(CMAKE_BUILD_TYPE Distribution)
project(jolt_driver CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_package(Jolt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(jolt_driver driver.cpp)
target_compile_options(jolt_driver PRIVATE -O2 -Wall -Wextra)
target_link_libraries(jolt_driver PRIVATE Jolt::Jolt nlohmann_json::nlohmann_json)
# The library needs the newer libstdc++ that was installed beside it.
target_link_directories(jolt_driver PRIVATE $<TARGET_FILE_DIR:Jolt::Jolt>)
