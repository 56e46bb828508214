"""Returns, for a store with the Mage-OS RMA extension or its fork."""

from server.tools.extensions import Extension

FORK = "Magenx_Rma"

EXTENSION = Extension(
    area="returns",
    modules=[FORK, "MageOS_RMA"],
    path="rma",
    storefront={
        "customerReturns": "search_rma",
        "customerReturn": "get_rma",
        "guestReturn": "get_rma",
        "returnComments": "list_rma_comments",
        "createCustomerReturn": "create_rma",
        "createGuestReturn": "create_rma",
        "addReturnComment": "add_rma_comment",
    },
)
