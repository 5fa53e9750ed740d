#include <iostream>
#include <vector>

int main() {
    int n;
    std::cin >> n;
    std::vector<long long> a(n), b(n);
    std::cout.precision(12);
    for (int i = 0; i < n; i++) {
        std::cin >> a[i] >> b[i];
        std::cout << a[i] * b[i] << ' ' << double(a[i]) / b[i] << '\n';
    }
}
