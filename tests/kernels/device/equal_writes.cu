// What --allow-equal-writes excuses.
// gpubmc: --grid 2 --block 64 -DDO=*out=in[0]+1 => data-race
// gpubmc: --grid 2 --block 64 -DDO=*out=in[0]+1 --allow-equal-writes => verified
// gpubmc: --block 64 -DDO=out[in[id]&7]=1 --allow-equal-writes => verified
// gpubmc: --block 64 -DDO=*out=id==63 --allow-equal-writes => data-race
// gpubmc: --block 2 -DDO=*out=in[id]==12345 --allow-equal-writes => data-race
// gpubmc: --block 2 -DDO=*out=1;out[id+1]=*out --allow-equal-writes => data-race
// gpubmc: --block 2 '-DDO=for(int v=id;v<2;++v)*out=v' --allow-equal-writes => data-race
// gpubmc: --block 2 '-DDO=if(id==0)out[1]=*out;*out=1' --allow-equal-writes => data-race
// gpubmc: --block 2 '-DDO=if(id)*out=1;else atomicExch(out,1)' --allow-equal-writes => data-race
__global__ void store(const int* in, int* out) {
  const int id = threadIdx.x;
  DO;
}
