# For a repository that `judge export student` wrote, as .gitlab-ci.yml: feedback at each push.
# The student controls this run, so it gets visible cases only, and its score is no grade.
judge:
  # It has Rust, C, C++ and Python. Install other languages, and python3-pip, in before_script.
  image: rust:1
  timeout: 20m
  cache:
    key:
      files: [.github/judge.tar.gz]
    paths: [.judge/bin]
    when: always
  script:
    - |
      if test -f judge && binary=$(sh judge --print-binary); then
        # The handout was written with --with-binary, so any image with the course's languages will do.
        mkdir -p .judge/bin
        ln -sf "$binary" .judge/bin/judge
      elif ! test -x .judge/bin/judge; then
        # It is built elsewhere, so that Cargo obeys none of the student's settings.
        sources=$(mktemp -d) root=$PWD/.judge
        tar -xzf .github/judge.tar.gz -C "$sources"
        (cd "$sources" && cargo install --locked --path judge --root "$root")
        rm -r "$sources"
      fi
    # This installs what the problems need, such as their test framework.
    - .judge/bin/judge doctor --needs | PIP_BREAK_SYSTEM_PACKAGES=1 sh -e
    - .judge/bin/judge run --color always --report junit=judge.xml
  artifacts:
    when: always
    reports:
      junit: judge.xml
