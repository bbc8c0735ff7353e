"""The web client through the shipped proxy."""

from tests.hosting.haproxy import haproxy
from tests.support.browser import prepare_client
from tests.support.server import open_table


async def test_a_browser_comes_over_tls_and_passes_the_routing_hint_on(
    open_node, certificate, own_browser, tmp_path
):
    prepare_client()
    node, sockets = await open_node(behind_proxy=True), []
    with haproxy(certificate, [node.url.rpartition(":")[2]], tmp_path / "haproxy.log") as front:
        watch = (await open_table(node.host._replace(origin=front.url)))["watch"]
        for link in (watch, watch.replace("#", "?spread#")):
            tab = await own_browser.tab(ignore_https_errors=True)
            tab.page.on("websocket", lambda socket: sockets.append(socket.url))
            await tab.page.goto(link)
            await tab.card("Hugin").wait_for()
    plain = watch.partition("#")[0].replace("https:", "wss:").replace("/t/", "/ws/")
    assert (sockets[0], sockets[-1]) == (plain, f"{plain}?spread")
