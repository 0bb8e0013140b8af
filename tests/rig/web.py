"""A web server for a member's app, which needs only what every system has."""

import urllib.request

SERVER = r"""
use IO::Socket::INET;
my $port = $ARGV[0] // $ENV{PORT};
my $server = IO::Socket::INET->new(LocalAddr => "127.0.0.1:$port", Listen => 9, ReuseAddr => 1) or die "$!";
print "serving\n";
while (my $client = $server->accept) {
    while (<$client>) { last if /^\r?$/ }
    print $client "HTTP/1.0 200 OK\r\n\r\n", `cat page`;
}
"""
RUN = "perl serve.pl"
_http = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def page_at(url):
    with _http.open(url, timeout=30) as response:
        return response.read().decode().strip()
