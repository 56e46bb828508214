from server.magento.request import Route

ACT = "Storehand_Companion::act"

STANDING = Route("GET", "storehand/identity/accounts/{account}", ACT)
SIGN_IN_KEY = Route("GET", "storehand/identity/sign-in-key", ACT)
REDEEM_SIGN_IN = Route("POST", "storehand/identity/sign-ins", ACT)
TOKEN_HOLDER = Route("POST", "storehand/identity/token-holder", ACT, only_reads=True)
