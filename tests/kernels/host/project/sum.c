int sum(const int* cells, int count) { return count == 0 ? 0 : cells[0] + sum(cells + 1, count - 1); }
