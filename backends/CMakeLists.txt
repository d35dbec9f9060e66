include(absent/Absent.cmake)
anyfire_add_folders()
