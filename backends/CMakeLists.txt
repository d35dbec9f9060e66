anyfire_add_folders()
