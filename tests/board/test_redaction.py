"""Secrets are cut out of a text, and all else stays. The samples are made up."""

import socket

import pytest

from golutra_py.board.redaction import redacted, redacted_arguments

GITHUB = "ghp" + "_" + "a1B2c3D4e5F6" * 3
PRIVATE_KEY = "-----BEGIN RSA PRIV" + "ATE KEY-----\nMIIEow\nabc\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("psql postgres://app:{}@db/app -c 'select 1'", "PASSWORD"),
        ("DATABASE_URL=postgres://app:{}@db:5432/app make test", "p@ss!w/rd"),
        ("redis://:{}@cache", "hunter"),
        ("SECRET_KEY_BASE={} rails test", "abcdef"),
        ("DB_PASSWORD_2={} make", "hunter"),
        ("PASS={} make", "hunter"),
        ("echo {} | docker login -u ci --password-stdin", "hunter"),
        ("sqlcmd -U sa -P {} -Q x", "hunter"),
        ("curl -b '{}' https://ci.test", "session=abc"),
        ("curl 'https://ci.test/f?sv=1&sig={}'", "abcd%2Fefgh"),
        ("./setup --token {} --fast", GITHUB),
        ("./setup --token {}; make", "plain"),
        ("./setup --password '{}' && make", "two words"),
        ("curl -H 'Authorization: Bearer {}' https://ci.test", "abcdef"),
        ("curl -H 'Authorization: Basic {}' https://ci.test", "Y2k6cGFzcw=="),
        ("curl -H 'Authorization: {}' https://ci.test", "abc123"),
        ('curl -H "X-Api-Key: {}" https://ci.test', "abcdef"),
        ("curl -H 'Cookie: {}' https://ci.test", "session=abc; other=1"),
        ("curl -H 'Accept: */*' -u ci:{} https://ci.test", "PASSWORD"),
        ("curl -sS \\\n  --user 'ci:{}' https://ci.test", "two words"),
        ("curl 'https://ci.test/?access_token={}&page=2'", "abcdef"),
        ("curl -H 'Authorization: {}' https://ci.test", "PLAIN"),
        ("http -a ci:{} ci.test", "hunter"),
        ("npm config set //registry.test/:_authToken {}", "abcdef"),
        ("Sign in with the password {}, then wait.", "SwordFish"),
        ("mysql -u root -p{} app", "hunter"),
        ("sshpass -p {} ssh -p 2222 box", "hunter"),
        ("docker login -u ci -p {} registry.test", "hunter"),
        ("PGPASSWORD={} psql", "hunter"),
        ("export STRIPE_KEY='{}'", "abc"),
        ('{{"apiKey": "{}", "model": "big"}}', "abcdef"),
        ('args = ["--api-key", "{}"]', "abcdef"),
        ("The staging password is {}. Keep it.", "Tr0ub4dor"),
        ("password: {}", "swordfish"),
        ("Push with {}, and only then.", GITHUB),
        ("Upload as {} please", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("Its other half is {}.", "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY"),
        ("Use {} there", "sk-" + "ant-api03-abcdefgh12345678"),
        ("Use {} there", "glpat" + "-abcdefghij0123456789"),
        ("Use {} there", "xoxb" + "-1234-5678-abcdefABCDEF"),
        ("Send {} along", "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxIn0.c2lnbmF0dXJl-x"),
        ("Sign with\n{}\nand push.", PRIVATE_KEY),
    ],
)
def test_a_secret_is_cut_and_nothing_beside_it(text, secret, monkeypatch):
    redacted("")  # imports the scanner
    monkeypatch.delattr(socket, "socket")
    assert redacted(text.format(secret)) == text.format("REDACTED")
    assert redacted(text.format("REDACTED")) == text.format("REDACTED")


@pytest.mark.parametrize(
    "text",
    [
        "make test && npm ci --prefer-offline; pytest -k 'token and not secret' -p no:cacheprovider",
        "git checkout 914e40e6f1d2c3b4a5968778695a4b3c2d1e0f9a && git push -u origin main:main",
        "docker run -u 1000:1000 -p 8080:80 app@sha256:" + "0123456789abcdef" * 4,
        "integrity sha512-Zm9vYmFyQkFaMTIzNDU2Nzg5MGFiY2RlZkdISUpLTE1OT1BRUlNUVVZXWFla==",
        "job 123e4567-e89b-12d3-a456-426614174000",
        'curl -H "Authorization: Bearer $TOKEN" -u "ci:${PASSWORD}" http://localhost:8080/users/@me',
        "GH_TOKEN=$(gh auth token) psql postgres://app:$PASSWORD@db/app; echo ${API_TOKEN:-none} $PWD:/src",
        "ssh://git@example.test:22/app.git and git@example.test:app.git",
        "gh auth login --with-token < token.txt; docker login --password-stdin; sort --key=2,2",
        "serve --key ./tls/server.pem --max-tokens 4096 --no-password app",
        "The key: be brief. A token is a word. Never print a secret or a password. Authorization: ask first.",
        "Pass the --token flag. The password is required. Tests must pass: always.",
        'interrupt_key = "ctrl+c"\nsort_key = "name"',
        "Read src/components/UserProfile2/AccountSettingsView and test_HTTP2_Frames_are_parsed_quickly.",
        "claude-sonnet-4-5-20250929 Qwen/Qwen3-Coder-480B-A35B-Instruct task-runner-for-the-monorepo",
        "你负责审查代码，不要泄露密钥。",
    ],
)
def test_ordinary_commands_hashes_and_prose_stay(text):
    assert redacted(text) == text


def test_an_argument_is_a_secret_by_the_option_before_it():
    words = ["--api-key", "it's mine", "--token=abc", "next", "--password", "$PW", "--model", "big"]
    assert redacted_arguments(words) == [words[0], "REDACTED", "--token=REDACTED", *words[3:]]
