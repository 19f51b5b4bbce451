// The kernel of packets.cpp. It has no global offset, since that would be a hidden argument to fill in.
kernel void relax(global const int* before, global int* after, int nodes, int via) {
  const int to = get_group_id(0) * get_local_size(0) + get_local_id(0);
  const int from = get_group_id(1) * get_local_size(1) + get_local_id(1);
  after[from * nodes + to] = min(before[from * nodes + to], before[from * nodes + via] + before[via * nodes + to]);
}
