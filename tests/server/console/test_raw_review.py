from tests.server.console.harness import boxes, listed


async def test_the_review_shows_the_raw_abilities_that_a_grant_opens(owner, claude):
    screen = await owner.enter(claude.code)
    assert "write:config" in boxes(screen)
    assert "write:platform" not in boxes(screen)  # the store has no extension
    assert "tax.tax_rate_repository.get_list" in listed(screen)
    assert not {"tax.tax_rate_repository.save", "sales.order_repository.get"} & listed(screen).keys()

    shown = listed(
        await owner.post(
            "/review", decision="preview", grant=["write:config", "write:sales", "personal_data"]
        )
    )
    assert (shown["tax.tax_rate_repository.save"], shown["sales.order_repository.get"]) == (True, False)
    assert "sales.refund_order.execute" not in shown
