name: Set up
description: What the Makefile expects of a machine, or on Windows what stands in for it
inputs:
  python:
    description: The Python that runs the tests
    default: "3.13"
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python }}
    - if: runner.os != 'Windows'
      uses: mamba-org/setup-micromamba@v2
      with:
        micromamba-version: 2.9.0-0
        init-shell: none
        generate-run-shell: false
    - name: Install bubblewrap, and let it and the tests make namespaces
      if: runner.os == 'Linux'
      shell: bash
      run: |
        packaging/debian-packages.sh bubblewrap
        sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true
    - if: runner.os == 'Windows'
      shell: bash
      run: python -m pip install -c constraints.txt -r packaging/requirements.txt ".[dev]"
