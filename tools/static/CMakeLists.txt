add_library(tools_static STATIC no_loading.c)
target_link_options(tools_static INTERFACE -static -s -Wl,--wrap=dlopen,--wrap=user_from_uid)
