#pragma once
#include <cuda_runtime.h>

void run_first(int* cell);
void run_second(int* cell);
extern "C" int sum(const int* cells, int count);
