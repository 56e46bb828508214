"""Why a certificate will not do, and the cure."""

import time

from server.doctor.finding import Finding, fine, note
from server.doctor.probe import UntrustedCertificate

_RENEWAL_DAYS = 14
_PUBLIC_CA = "claude.ai trusts only public CAs: get one from such a CA, with certbot for example."
# By OpenSSL's X509_V_ERR_* codes.
_FIXES = {
    9: "Check this machine's clock.",
    10: "Renew it, and reload nginx.",
    18: _PUBLIC_CA,
    19: _PUBLIC_CA,
    62: "Get one for this name, and check server_name: nginx may be serving another site's.",
    64: "Use a host name that the certificate has, not an address.",
}
_NO_ISSUER = "Serve a public CA's, with its chain: ssl_certificate takes fullchain.pem, not cert.pem."


def why_untrusted(error: UntrustedCertificate) -> str:
    return f"The certificate is not trusted: {error}. {_FIXES.get(error.code, _NO_ISSUER)}"


def trusted(expires: float) -> Finding:
    days = int((expires - time.time()) // 86_400)
    if days < _RENEWAL_DAYS:
        return note("TLS", f"The certificate expires in {days} days. Renew it, and reload nginx.")
    return fine("TLS", f"The certificate is trusted, and lasts {days} more days.")
