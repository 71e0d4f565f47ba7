# Builds with -fsanitize=${PHYSIM_SANITIZE}, for scripts/sanitize. Instrumented code is slow to compile, so only the
# engine is optimised: without that its tests would take hours.
string(APPEND CMAKE_CXX_FLAGS_DEBUG " -gline-tables-only -fsanitize=${PHYSIM_SANITIZE} -fno-sanitize-recover=all")

cmake_language(DEFER CALL target_compile_options physim_core PRIVATE -O1)
