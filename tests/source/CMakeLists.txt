gridlens_test(source gridlens_source)
