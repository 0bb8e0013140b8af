"""Opening a workspace on another machine: the host, ssh's questions, and installing there."""
