// The `main` of every GoogleTest file. It appends one line of JSON to the report for each event.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include <gtest/gtest.h>

// A test file's own `main` is built under this name, and still sets up what its tests need.
int judge_main() __attribute__((weak));
int judge_main(int, char**) __attribute__((weak));

namespace {

int report = -1;

// The student's constructors run before `main`, and may change the folder or call a missing function.
__attribute__((constructor(101))) void open_report() {
    const char* name = std::getenv("JUDGE_REPORT");
    if (name) report = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
}

std::string quoted_text(const char* text) {
    std::string json = "\"";
    for (; text && *text; ++text) {
        const unsigned char byte = *text;
        char escaped[8] = {*text};
        if (byte < ' ' || byte == '"' || byte == '\\') std::snprintf(escaped, sizeof escaped, "\\u%04x", byte);
        json += escaped;
    }
    return json + '"';
}

void note(const char* kind, const char* text, const char* file = nullptr, int line = 0, const char* type = nullptr) {
    const std::string json = "{\"kind\":" + quoted_text(kind) + ",\"text\":" + quoted_text(text) +
                             ",\"file\":" + quoted_text(file) + ",\"line\":" + std::to_string(line < 0 ? 0 : line) +
                             ",\"type\":" + quoted_text(type) + "}\n";
    if (write(report, json.data(), json.size()) < 0) _exit(1);
}

std::string id_of(const testing::TestInfo& test) { return std::string(test.test_suite_name()) + "." + test.name(); }

class Reporter : public testing::EmptyTestEventListener {
    void OnTestProgramStart(const testing::UnitTest& all) override {
        if (!std::getenv("JUDGE_LIST")) return;
        for (int suite = 0; suite < all.total_test_suite_count(); ++suite) {
            for (int index = 0; index < all.GetTestSuite(suite)->total_test_count(); ++index) {
                const testing::TestInfo& test = *all.GetTestSuite(suite)->GetTestInfo(index);
                if (test.should_run()) note("listed", id_of(test).c_str(), test.file(), test.line(), test.type_param());
            }
        }
        note("end", "");
        _exit(0);
    }

    void OnTestPartResult(const testing::TestPartResult& part) override {
        if (!part.passed()) note(part.failed() ? "failed" : "skipped", part.message(), part.file_name(), part.line_number());
    }

    void OnTestEnd(const testing::TestInfo& test) override {
        if (test.result()->Passed()) note("passed", id_of(test).c_str());
    }

    void OnTestProgramEnd(const testing::UnitTest&) override { note("end", ""); }
};

}  // namespace

// Each function that is declared and not defined is linked to this.
extern "C" void judge_undefined(const char* name) {
    note("undefined", name);
    std::fflush(nullptr);
    _exit(1);
}

// GoogleTest captures output in /tmp, where not every sandbox lets it open a file again by name.
extern "C" int mkstemp(char* name) {
    const char own[] = ".judge/";
    if (std::strncmp(name, "/tmp/", 5) == 0 && std::strstr(name, "captured_stream") && access(own, W_OK) == 0) {
        std::memcpy(name, own, sizeof own - 1);
    }
    return mkostemp(name, 0);
}

int main(int argc, char** argv) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new Reporter);
    if (int (*own)(int, char**) = judge_main) return own(argc, argv);
    if (int (*own)() = judge_main) return own();
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
}
