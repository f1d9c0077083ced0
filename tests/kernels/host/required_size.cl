// gpubmc: --block 2048,2 => verified
// gpubmc: --block 2048 => error "only with --block 2048,2,1"
kernel __attribute__((reqd_work_group_size(2048, 2, 1))) void k(void) {}
