// gpubmc: --grid 1 --block 4 --assume 'new[1] >= 1 && new[1] < 9 && blockDim.x == 4' --shared-bytes any => verified
// gpubmc: --grid 1 --block 4 --assume 'new[1] >= 1 && new[1] < 9' --shared-bytes 16 => invalid-access
// gpubmc: --grid 1 --block 4 --assume 'new[1] >= 0 && new[1] < 9' --shared-bytes any => data-race
// gpubmc: --grid 1 --block 4 --arg tile=any:4 --assume 'new[1] == 2' --shared-bytes any => invalid-access
// gpubmc: --grid 1 --block 4 --arg tile=0..3:4 => error "local memory cannot be initialised"
kernel void spread(local int* tile, int2 new) { tile[get_local_id(0) * new.y] = 1; }
