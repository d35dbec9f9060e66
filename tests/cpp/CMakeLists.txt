anyfire_backend_suite(cpp)
