class Solution {
    static int twice(int n) {
        return 2 * n;
    }
}
