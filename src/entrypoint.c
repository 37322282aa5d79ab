// Registration goes through C, so that the linker keeps the Rust library.

void R_init_pleioscan_extendr(void *dll);
void register_extendr_panic_hook(void);

void R_init_pleioscan(void *dll) {
    register_extendr_panic_hook();
    R_init_pleioscan_extendr(dll);
}
