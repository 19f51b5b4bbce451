// What a one-kernel program's time is compared with.
int main() {}
