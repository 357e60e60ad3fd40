"""Where a service's key goes in a request, and how it is kept out of everything else."""

import html
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import quote

from django.utils.translation import gettext as _

from studies.systems.protocol import SystemFailure

# A shorter key, such as the "none" that local models take, may be an ordinary word in results.
SHORTEST_IN_RESULTS = 12


@dataclass(frozen=True)
class Key:
    secret: str = field(repr=False)
    sent_as: str
    name: str

    def headers(self) -> dict[str, str]:
        if not self.secret or self.sent_as == "parameter":
            return {}
        if self.sent_as == "basic":
            return {"Authorization": f"Basic {self._encoded()}"}
        if not (self.secret.isascii() and self.secret.isprintable()):
            raise SystemFailure(_("The key has a character that no header can hold. Retype it."))
        if self.sent_as == "header":
            return {self.name: self.secret}
        scheme = "ApiKey" if self.sent_as == "apikey" else "Bearer"
        return {"Authorization": f"{scheme} {self.secret}"}

    def parameters(self) -> dict[str, str]:
        return {self.name: self.secret} if self.secret and self.sent_as == "parameter" else {}

    def hidden_in(self, text: str, shortest: int = 1) -> str:
        """Services repeat what they were sent, in JSON, HTML or an address."""
        secrets = [self.secret]
        if self.secret and self.sent_as == "basic":
            secrets += [self._encoded(), self.secret.partition(":")[2]]
        for secret in secrets:
            if len(secret) >= shortest:
                text = re.sub("".join(map(_spellings, secret)), "[key]", text)
        return text

    def _encoded(self) -> str:
        return b64encode(self.secret.encode()).decode()


def _spellings(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    escaped = [f"\\{character}", f"\\u{ord(character):04x}", html.escape(character)]
    spellings = dict.fromkeys([*escaped, quote(character, safe=""), character])
    entities = f"&#0*{ord(character)};|&#x0*{ord(character):x};"
    return f"(?i:{entities}|{'|'.join(map(re.escape, spellings))})"
