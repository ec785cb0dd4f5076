// The source's side of the XDND protocol.
#include "tests/window/desk/drop.hpp"

#include <array>
#include <memory>

#include <poll.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

#include <X11/Xlib.h> // last, for its macros

namespace gridlens::desk {

void drop_file(const std::string& display, unsigned long window,
               const std::filesystem::path& file) {
    const std::unique_ptr<Display, int (*)(Display*)> connection(XOpenDisplay(display.c_str()),
                                                                 XCloseDisplay);
    Display* x = connection.get();
    if (x == nullptr) throw Error("cannot open the display " + display);
    const auto atom = [x](const char* name) { return XInternAtom(x, name, False); };
    const Window source = XCreateSimpleWindow(x, DefaultRootWindow(x), 0, 0, 1, 1, 0, 0, 0);
    XSetSelectionOwner(x, atom("XdndSelection"), source, CurrentTime);
    const auto send = [&](const char* type, std::array<unsigned long, 5> words) {
        XEvent event{
            .xclient = {
                .type = ClientMessage, .window = window, .message_type = atom(type), .format = 32}};
        std::ranges::copy(words, event.xclient.data.l);
        XSendEvent(x, window, False, NoEventMask, &event);
    };
    constexpr unsigned long version = 5;
    send("XdndEnter", {source, version << 24, atom("text/uri-list")});
    send("XdndPosition", {source, 0, 0, CurrentTime, atom("XdndActionCopy")});
    send("XdndDrop", {source, 0, CurrentTime});

    XEvent asked{};
    while (XCheckTypedEvent(x, SelectionRequest, &asked) == False)
        if (pollfd waiting{ConnectionNumber(x), POLLIN, 0}; poll(&waiting, 1, 60'000) < 1)
            throw Error("the window did not ask for the dropped file");
    const XSelectionRequestEvent& request = asked.xselectionrequest;
    std::string uri = "file://" + file.string() + "\r\n";
    replace_all(uri, " ", "%20");
    XChangeProperty(x, request.requestor, request.property, request.target, 8, PropModeReplace,
                    reinterpret_cast<const unsigned char*>(uri.data()),
                    static_cast<int>(uri.size()));
    XEvent given{.xselection = {.type = SelectionNotify,
                                .requestor = request.requestor,
                                .selection = request.selection,
                                .target = request.target,
                                .property = request.property}};
    XSendEvent(x, request.requestor, False, NoEventMask, &given);
    // The window's answer goes to `source`, which must still be there.
    do XNextEvent(x, &asked);
    while (asked.type != ClientMessage || asked.xclient.message_type != atom("XdndFinished"));
}

} // namespace gridlens::desk
