async def test_it_says_what_the_module_adds_and_whether_it_fits(server, owner, demo, has_companion):
    page = (await owner.open("/companion")).text()
    assert "flush_cache" in page
    assert ("would add" in page, "fits this Storehand" in page) == (not has_companion, has_companion)
    if has_companion:
        demo.shop.companion["versions"] |= {"oldest_protocol": 9, "newest_protocol": 9}
        server.configure(await server.store.model())
        assert "upgrade Storehand" in (await owner.open("/companion")).text()
