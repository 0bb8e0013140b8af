"""Finds the secrets in a text that leaves this machine, and puts a word in their place.

detect-secrets knows the providers' tokens. It is made for source files, so the rules for command lines and prose
are here. Only its patterns and its entropy are used: its scan would try each find against the provider's server.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

REDACTED = "REDACTED"

_Span = tuple[int, int]

_SUFFIX = r"(?:_(?-i:(?!FILE|PATH|DIR|URL|NAME|ID\b)[A-Z\d_]{1,20}))?"  # as in API_TOKEN_PROD
_NAME = (
    r"[\w.-]{0,60}?(?:key|token|secret|password|passwd|passphrase|[_-]pass|(?<![a-z])(?-i:PASS)|pwd|credentials?|[_-]auth)"
    + _SUFFIX
)
# These always name a secret. Others, such as `sort_key`, do only if the value looks like one.
_SURE_NAME = re.compile(
    r"(?i:token|secret|pass(?:word|wd|phrase)?|pwd|(?:api|access|secret|private|auth|license)[_-]?key)$|_KEY$|^--key$"
    r"|(?:TOKEN|SECRET|PASSWORD|API_KEY)_[A-Z\d_]+$"
)
_OPTION = re.compile(rf"--?(?!-?no-){_NAME}", re.IGNORECASE)
_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>[^\n]*?)(?<!\\)(?P=quote)"""
_VALUE = rf"""(?:{_QUOTED}|(?P<bare>(?:[^\s"'`\\;&|,)}}\]]|[;&,](?=\w)(?![\w-]+=))+))"""
_SAME_COMMAND = r"\b(?:[^\n;|&]|\\\n|&(?=\w)){0,500}?\s"
_NAMED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"""(?<![\w.${{-])(?P<name>{_NAME})(?P<joint>\\?["']?[ \t]*[=:][ \t]*)(?![=:]){_VALUE}""",
        rf"""(?<![\w-])(?P<name>{_OPTION.pattern})(?P<joint>(?:[ \t]|\\\n)+|\\?["'],\s*)(?!-){_VALUE}""",
        rf"""\b(?P<name>password|passphrase|token|secret|key)(?P<joint>(?: for [\w.-]+)?(?: is)? ){_VALUE}""",
    )
]
_BY_PLACE = [
    re.compile(pattern)
    for pattern in (
        r"""://[^\s:/@"']*:(?P<bare>(?!\d+/)[^\s"'`]+?)@(?=[\w.:,${}\[\]-]*(?:[\s/?;)"'`]|$))""",
        r"://(?P<bare>[\w-]{20,})@",
        r"""(?i)authorization\\?["']?[ \t]*[=:][ \t]*\\?["']?(?:bearer|basic|token|bot|apikey) (?P<bare>[^\s"'`\\]+)""",
        r"""(?i)authorization\\?["']?[ \t]*[=:][ \t]*\\?["']?(?P<bare>(?=[a-z]*[\d_=-])[^\s"'`\\]+)""",
        r"""(?i)["']authorization: *(?P<bare>[^\s"'`\\]+)\\?["']""",
        r"(?i)\bbearer (?P<bare>(?=[a-z]*\d)[\w.~+/=-]{12,})",
        r"""(?i)\bcookie: *(?P<bare>[\w-]+=[^\n"'\\]+)""",
        r"""\bcurl\b(?:[^\n]|\\\n){0,500}?\s(?:-[a-zA-Z]*[uU] *|--(?:proxy-)?user[ =]+)"""
        r"""(?:(["'])[^\s:"']*:(?P<quoted>[^\n]*?)\1|[^\s:"']*:""" + _VALUE.replace("quoted", "inner") + ")",
        rf"\b(?:mysql\w*|mariadb){_SAME_COMMAND}-p{_VALUE}",
        rf"\b(?:(?:docker|podman|helm registry|az) login|mongo(?:sh|dump|restore)?){_SAME_COMMAND}-p +{_VALUE}",
        rf"\b(?:https?|xh){_SAME_COMMAND}(?:-a +|--auth[ =])[^\s:]+:{_VALUE}",
        rf"\b(?:config(?:ure)?(?: set| --global)?) +[^\s=]*(?i:token|password|secret|access_key) +{_VALUE}",
        rf"\b(?:sqlcmd|unzip|zip){_SAME_COMMAND}-P *{_VALUE}",
        rf"\b(?:echo|printf)(?: -n| '?%s'?)? +{_VALUE} *\|[^\n|;]*(?:--password-stdin|--with-token|sudo -S)",
        rf"\bcurl{_SAME_COMMAND}(?:-b|--cookie) +[\"']?(?P<bare>[\w-]+=[^\n\"']+?)(?=[\"']|\s|$)",
        r"[?&](?:sig|signature|X-Amz-Signature)=(?P<bare>[\w%+/=-]{8,})",
        rf"\bsshpass +-p *{_VALUE}",
        rf"\bredis-cli{_SAME_COMMAND}-a +{_VALUE}",
        r"(?s)(?P<bare>-----BEGIN [A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]+-----|\Z))",
        r"\b(?P<bare>(?:sk-|[rs]k_test_|github_pat_|gh[opsur]_|AIza|hf_|npm_|xai-|gsk_)(?=[\w-]{0,80}[\dA-Z])[\w-]{16,})",
    )
]
# A variable, a command, a placeholder, a file, a switch or a small number, or prose about an option.
_HARMLESS = re.compile(
    rf"(?s)\$(?:[({{].*|[A-Za-z_][\w:]*)|%\w+%|[<{{\[].*|(?:~|\.\.?)?/[\w./-]*|[\w./-]+\.(?:pem|key|json|txt)|{REDACTED}"
    r"|(?i:true|false|none|null|yes|no|on|off|flag|option|argument)\.?|[\d,]{0,3}"
)
_WORD = re.compile(r"(?<![^\s\"'`=])(?!sha\d+-|AAAA)[\w+/-]{24,}={0,2}(?=[.,]?(?:[\s\"'`]|$))", re.ASCII)
_ENTROPY_BITS = 4.5  # detect-secrets' own limit for base64. A hexadecimal hash has 4 at most.


def redacted(text: str) -> str:
    """Return the text with `REDACTED` in place of each secret."""
    parts: list[str] = []
    done = 0
    for start, end in sorted([*_tokens(text), *_random_words(text), *_named_values(text), *_placed_values(text)]):
        if start >= done:
            parts += [text[done:start], REDACTED]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def redacted_arguments(words: list[str]) -> list[str]:
    """Return a command's arguments, of which one may be a secret only because of the option before it."""
    return [
        REDACTED if _OPTION.fullmatch(before) and not _HARMLESS.fullmatch(word) else redacted(word)
        for before, word in pairwise(["", *words])
    ]


def _value_in(match: re.Match[str]) -> _Span | None:
    """Return where the match has its value, unless that is plainly no secret."""
    group = next(name for name in ("quoted", "inner", "bare") if match.groupdict().get(name) is not None)
    return None if _HARMLESS.fullmatch(match[group]) else match.span(group)


def _placed_values(text: str) -> Iterator[_Span]:
    return filter(None, (_value_in(match) for pattern in _BY_PLACE for match in pattern.finditer(text)))


def _named_values(text: str) -> Iterator[_Span]:
    for match in (match for pattern in _NAMED for match in pattern.finditer(text)):
        name, joint = match["name"], match["joint"].strip()
        is_prose = name.isalpha() and not set(joint) & set("=\"'") and not (joint == ":" and match["quote"])
        if span := _value_in(match):
            value = text[slice(*span)]
            looks_secret = len(value) > 6 and re.search(r"\d", value) and re.search("[A-Za-z]", value)
            is_last_word = joint == ":" and name.lower().startswith("pass") and text[span[1] :][:1] in ("", "\n")
            is_no_word = name.lower().startswith("pass") and re.search(r"\w[A-Z_!@#$%^*]", value)
            if looks_secret or is_last_word or is_no_word or (_SURE_NAME.search(name) and not is_prose):
                yield span[0], span[1] - (is_prose and value.endswith("."))


def _tokens(text: str) -> Iterator[_Span]:
    """Yield what has the form of a provider's token. A long group is the secret, and a short one only its prefix."""
    for match in (match for pattern in _token_patterns() for match in pattern.finditer(text)):
        if match.lastindex and len(match[match.lastindex]) >= 20:
            yield match.span(match.lastindex)
        else:
            rest = re.match(r"(?:\.?[\w=-])*", text[match.end() :], re.ASCII)
            yield match.start(), match.end() + (rest.end() if rest else 0)


def _random_words(text: str) -> Iterator[_Span]:
    from detect_secrets.plugins.high_entropy_strings import Base64HighEntropyString

    for match in _WORD.finditer(text):
        word = match[0]
        is_mixed = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
        is_of_words = sum(map(len, re.findall("[a-z]{4,}", word))) > len(word) * 0.4
        if is_mixed and not is_of_words and Base64HighEntropyString().calculate_shannon_entropy(word) > _ENTROPY_BITS:
            yield match.span()


@cache
def _token_patterns() -> list[re.Pattern[str]]:
    # Slow to import. They are named one by one, since a frozen app has no folder in which to discover them.
    from detect_secrets.plugins import (
        aws,
        azure_storage_key,
        discord,
        github_token,
        gitlab_token,
        ibm_cloud_iam,
        ibm_cos_hmac,
        jwt,
        mailchimp,
        openai,
        pypi_token,
        sendgrid,
        slack,
        square_oauth,
        stripe,
        twilio,
    )

    detectors = (
        aws.AWSKeyDetector(),
        azure_storage_key.AzureStorageKeyDetector(),
        discord.DiscordBotTokenDetector(),
        github_token.GitHubTokenDetector(),
        gitlab_token.GitLabTokenDetector(),
        ibm_cloud_iam.IbmCloudIamDetector(),
        ibm_cos_hmac.IbmCosHmacDetector(),
        jwt.JwtTokenDetector(),
        mailchimp.MailchimpDetector(),
        openai.OpenAIDetector(),
        pypi_token.PypiTokenDetector(),
        sendgrid.SendGridDetector(),
        slack.SlackDetector(),
        square_oauth.SquareOAuthDetector(),
        stripe.StripeDetector(),
        twilio.TwilioKeyDetector(),
    )
    return [pattern for detector in detectors for pattern in detector.denylist]
