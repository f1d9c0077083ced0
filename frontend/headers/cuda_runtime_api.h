// What this header declares is in gpubmc/cuda.h, which precedes every CUDA file.
#pragma once
