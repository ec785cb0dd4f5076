// The window's behaviour, driven through its actions with no display.
#include "app/page/page.hpp"
#include "app/window/model/exercise.hpp"
#include "tests/window_model/user.hpp"

namespace gridlens::window {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view copy_kernel = R"(__global__ void copy(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = x[i];
}
)";

struct OwnCase {
    TemporaryFolder folder;
    fs::path source = folder.path() / "my copy.cu";
    fs::path file = folder.path() / "copy.toml";

    explicit OwnCase(std::string_view text = copy_kernel) {
        write_file(source, text);
        write_file(file, R"toml(source = "my copy.cu"
launch = "copy<<<cdiv(N, 32), 32>>>(x, y, N)"
expect = "y[i] = x[i]"
sizes = { N = 50 }
buffers = { x = { shape = "N" }, y = { shape = "N" } }
)toml");
    }
};

TEST_CASE("a repair is applied and undone, and a drag is undone as one change") {
    User user("transposed-grid");
    CHECK(user.verdict() == "1 finding");
    user.does(act::apply_repair);
    CHECK(user.verdict() == "No findings");
    user.does(act::undo);
    CHECK(user.verdict() == "1 finding");

    for (const int columns : {28, 20, 13})
        user.does(act::set_sizes, std::vector<Size>{{"N", columns}}, columns != 28);
    CHECK(user.verdict() == "No findings");
    user.does(act::undo);
    CHECK(user.picture().scene.layers[0].matrix.columns() == 29);
}

TEST_CASE("a fix changes the file only when it is applied, and never a newer file") {
    const std::string wrong = replaced(copy_kernel, "i < n", "i <= n");
    const OwnCase own(wrong);
    User user(own.file);
    REQUIRE(repair_of(user.session.state()));
    CHECK(read_file(own.source) == wrong);
    const auto is_refused = [&](void (*action)(State&)) {
        State state = user.session.state();
        const std::string before = read_file(own.source);
        CHECK_THROWS_AS(action(state), Error);
        return read_file(own.source) == before;
    };

    fs::permissions(own.source, fs::perms::owner_write, fs::perm_options::remove);
    CHECK(is_refused(act::apply_repair));
    fs::permissions(own.source, fs::perms::owner_write, fs::perm_options::add);
    user.does(act::begin_edit, own.source);
    user.does(act::type_text, wrong + "// mine");
    CHECK(is_refused(act::apply_repair));
    user.does(act::discard_edit);

    user.does(act::apply_repair);
    CHECK(read_file(own.source) == copy_kernel);
    CHECK(user.verdict() == "No findings");
    user.does(act::undo);
    CHECK(read_file(own.source) == wrong);
    user.does(act::redo);
    CHECK(read_file(own.source) == copy_kernel);
    write_file(own.source, std::string(copy_kernel) + "// saved elsewhere");
    CHECK(is_refused(act::undo));
    State state = user.session.state();
    CHECK_THROWS_AS(act::undo(state), Error);
    CHECK(state.document.undo.empty()); // so that it bars no earlier step
}

TEST_CASE("a lesson's fix is applied and undone with its files left alone") {
    User user("row-start-half-fixed");
    const fs::path source = user->document.of->source;
    const std::string text = read_file(source);
    user.does(act::apply_repair);
    CHECK(user.verdict() == "No findings");
    CHECK(read_file(source) == text);
    user.does(act::undo);
    CHECK(user->document.of->source == source);
}

TEST_CASE("a prediction hides the verdict and the repair until it is answered") {
    User user("transposed-grid");
    user.does(act::go_forward);
    CHECK(user.verdict() == "Predict first");
    CHECK_FALSE(repair_of(user.session.state()));
    user.does(act::answer, std::size_t{0});
    CHECK(user.verdict() == "1 finding");
}

TEST_CASE("a selected cell shows what fed it against what ought to have") {
    User user("leading-dimension");
    user.does(act::select, Selection{Scope::cell, BufferCell{the_output, {1, 0}}});
    const auto has = [&](viz::Emphasis emphasis) {
        return std::ranges::any_of(
            user->inspection.value->overlay.highlights,
            [&](const auto& mark) { return mark.emphasis == emphasis && !mark.cells.empty(); });
    };
    CHECK(has(viz::Emphasis::misread));
    CHECK(has(viz::Emphasis::missed));
    user.does(act::choose_variant, std::size_t{1});
    CHECK(has(viz::Emphasis::read));
    CHECK_FALSE(has(viz::Emphasis::misread));
    CHECK_FALSE(user->inspection.value->story.accesses.empty());
}

TEST_CASE("a saved source runs again, and the last picture stays while it does not compile") {
    const OwnCase own;
    User user(own.file.string());
    const auto good = user->main.picture.value;
    write_file(own.source, replaced(copy_kernel, "x[i];", "x[i]"));
    user.settle();
    CHECK(user.verdict() == "Could not run");
    CHECK(user->main.picture.value == good);
    CHECK(run_failure(user.session.state())->marks.at(0).where.file == own.source.string());

    write_file(own.source, replaced(copy_kernel, "i < n", "i < n - 1"));
    user.settle();
    CHECK(user.verdict() == "1 finding");
    user.does(act::toggle_comparison);
    CHECK(!user->twin.picture.value->outcome->run.report.failed());
}

TEST_CASE("an edit keeps the file's style, and never overwrites a newer file") {
    const std::string windows_text = "\xEF\xBB\xBF" + replaced(copy_kernel, "\n", "\r\n");
    const OwnCase own(windows_text);
    User user(own.file.string());
    user.does(act::begin_edit, own.source);
    user.does(act::type_text, user->document.edit->text + "// mine\n");
    user.does(act::save_edit);
    CHECK(read_file(own.source) == windows_text + "// mine\r\n");

    user.does(act::begin_edit, own.source);
    user.does(act::type_text, std::string("// lost?\n"));
    write_file(own.source, copy_kernel);
    user.does(act::quit);
    user.answers("Save");
    CHECK(read_file(own.source) == copy_kernel);
    CHECK_FALSE(user->quitting);
    user.answers("Save my edit as…");
    CHECK(user->file_request->suggestion.filename() == "my copy-1.cu");
    user.chooses(own.source);
    CHECK(read_file(own.source) == copy_kernel);
    user.answers("Save my edit as…");
    user.chooses(own.folder.path() / "mine.cu");
    CHECK(read_file(own.folder.path() / "mine.cu").ends_with("// lost?\r\n"));
    CHECK(user->quitting);
}

TEST_CASE("an edit of a lesson runs from a copy, and is not dropped without a question") {
    User user("transposed-grid:fixed");
    const fs::path source = user->document.of->source;
    const std::string original = read_file(source);
    user.does(act::begin_edit, source);
    user.does(act::type_text, replaced(original, "total = 0", "total = 1"));
    user.does(act::save_edit);
    CHECK(user.verdict() == "1 finding");
    CHECK(read_file(source) == original);

    user.does(act::go_to_step, std::size_t{0});
    CHECK(has_unsaved_edit(user.session.state()));
    user.answers("Discard");
    CHECK(user->document.lesson->step == 0);
}

TEST_CASE("an edit that was saved out of a lesson stays in its file, whatever is undone") {
    const TemporaryFolder folder;
    User user("transposed-grid:fixed");
    const fs::path source = user->document.of->source;
    const std::string original = read_file(source);
    user.does(act::set_sizes, std::vector<Size>{{"N", 7}}, false);
    user.does(act::begin_edit, source);
    user.does(act::type_text, replaced(original, "total = 0;", "total = oops;"));
    user.does(act::save_edit);
    CHECK(run_failure(user.session.state())->marks.at(0).where.line == 5);
    CHECK(act::report_text(user.session.state()).starts_with("kernel.cu:5: "));

    user.does(act::save_edit_as);
    user.chooses(source);
    CHECK(read_file(source) == original);
    user.answers("Save my edit as…");
    user.chooses(folder.path() / "mine.cu");
    user.session.perform(act::undo);
    CHECK(user->document.of->source == folder.path() / "mine.cu");
    CHECK(user->document.undo.empty());
}

TEST_CASE("a read-only file is not replaced, and one that is not UTF-8 is not edited") {
    const OwnCase own;
    fs::permissions(own.source, fs::perms::owner_read);
    User user("transposed-grid");
    user.does(act::begin_edit, own.source);
    user.does(act::type_text, std::string("// mine"));
    user.does(act::save_edit);
    CHECK(read_file(own.source) == copy_kernel);
    user.answers("Discard my edit");

    write_file(own.file, std::string_view("a\0b", 3));
    user.does(act::begin_edit, own.file);
    CHECK_FALSE(user->document.edit);
    CHECK_FALSE(is_editable("// caf\xE9\n"));
    CHECK(is_editable("// café ×\n"));
}

TEST_CASE("a case file that is saved with a mistake is no pass, until it is mended") {
    const OwnCase own;
    User user(own.file.string());
    const std::string good = read_file(own.file);
    write_file(own.file, replaced(good, "sizes", "size"));
    user.settle();
    CHECK(user.verdict() == "Could not run");
    CHECK(run_failure(user.session.state())->marks.at(0).where.line == 4);
    write_file(own.file, good);
    user.settle();
    CHECK(user.verdict() == "No findings");
}

TEST_CASE("a case opens on the view of its first finding, unless a bookmark names another") {
    const OwnCase own(replaced(copy_kernel, "= x[i]", "= -x[i]"));
    User user(own.file);
    CHECK(user.picture().scene.title == "Result");
    user.does(act::show, ViewChoice{"coverage"});
    CHECK(command_line(user.session.state()).ends_with("#view=coverage'"));
    CHECK(User(own.file.string() + "#view=coverage").picture().scene.title == "Coverage");
}

TEST_CASE("a picture that is older than its source says so until it is not") {
    const OwnCase own;
    User user(own.file);
    const auto is_old = [&] { return !why_picture_is_old(user.session.state()).empty(); };
    CHECK_FALSE(is_old());
    for (const char* guard : {"i <", "n > i"}) {
        user.does(act::begin_edit, own.source);
        user.does(act::type_text, replaced(copy_kernel, "i < n", guard));
        CHECK(is_old());
        user.does(act::save_edit);
        user.does(act::run_again);
        CHECK(is_old() == (user.verdict() == "Could not run"));
    }
    CHECK_FALSE(is_old());
}

TEST_CASE("an exercise is solved only by an answer that passes its sweep, and the answer is kept") {
    User user("vector-addition#step=4");
    fs::remove(answer_file(user.session.state()));
    user.does(act::go_to_step, std::size_t{3});
    const fs::path gap = user->document.of->source;
    const std::string text = read_file(gap);
    const auto answers_with = [&](std::string_view step) {
        user.does(act::begin_edit, user->document.of->source);
        user.does(act::type_text, replaced(text, "step = n;", step));
        user.does(act::save_edit);
        user.does(act::run_again);
    };
    CHECK(user->pointed_line.value().line == 4);

    answers_with("step = 16;"); // right for this grid alone
    CHECK(checked_of(user.session.state())->verdict() == Verdict::fail);
    CHECK_FALSE(repair_of(user.session.state()));
    CHECK(user->settings.solved.empty());

    answers_with("step = blockDim.x * gridDim.x;");
    CHECK(user->settings.solved == std::set<std::string>{"vector-addition/gap.cu"});
    CHECK(read_file(gap) == text);
    CHECK(User("vector-addition#step=4").verdict() == "No findings");

    user.does(act::start_exercise_over);
    user.answers("Delete it");
    CHECK(user->document.of->source == gap);
    CHECK(user.verdict() == "1 finding");
}

TEST_CASE("a lesson that is saved as a case takes its reference and its image along") {
    const TemporaryFolder folder;
    User user("image-channels");
    user.does(act::export_case);
    user.chooses(folder.path() / "mine.toml");
    const Case saved = load_case(folder.path() / "mine.toml");
    for (const fs::path& file :
         {saved.source, saved.reference_source.path, saved.buffers[0].file.path})
        CHECK(fs::equivalent(file.parent_path(), folder.path()));
}

TEST_CASE("a bare source becomes a case beside it") {
    const OwnCase own;
    User user(own.source.string());
    REQUIRE(user->proposal.value->draft);
    user.does(act::accept_draft, user->proposal.value->draft->toml, true);
    CHECK(user->document.title == "my copy.toml");
    CHECK(user.verdict() == "No findings");
}

TEST_CASE("a saved run opens with its source, its cause and its inspector") {
    const TemporaryFolder folder;
    User user("transposed-grid");
    user.does(act::export_run);
    user.chooses(folder.path() / "run.gridlens");
    user.does(act::open, (folder.path() / "run.gridlens").string());
    REQUIRE_FALSE(user->document.of);
    CHECK(user.verdict() == "1 finding");
    CHECK(user->listings.value->at(0).lines.size() > 5);
    CHECK(causes_of(user.session.state()).at(0).proven);
    user.does(act::select, Selection{Scope::cell, BufferCell{the_output, {1, 1}}});
    CHECK(user->inspection.value->story.accesses.size() == 2 * 7 + 1);
}

TEST_CASE("the exported page is that of the check, with its cause") {
    const TemporaryFolder folder;
    User user("transposed-grid");
    user.does(act::export_page);
    user.chooses(folder.path() / "run.html");
    const Check& check = *user->main.check.value;
    const auto page_of = [&](const Check& of) {
        return page::run_page(user->document.title, of, "", {}, {});
    };
    CHECK(read_file(folder.path() / "run.html") == page_of(check));
    CHECK(page_of(check) != page_of({check.found}));
}

TEST_CASE("a file that cannot be opened is explained, and what was open stays") {
    User user("transposed-grid");
    user.does(act::open, std::string("/no/such/case.toml"));
    REQUIRE(user->question);
    CHECK(user->question->text.find("/no/such/case.toml") != std::string::npos);
    CHECK(user.verdict() == "1 finding");
}

TEST_CASE("the copied command is safe in a shell") {
    const OwnCase own;
    User user(own.file.string());
    user.does(act::set_sizes, std::vector<Size>{{"N", 7}}, false);
    user.does(act::set_launch, std::string("it's $HOME"), false);
    CHECK(command_line(user.session.state())
              .ends_with(R"(copy.toml --set N=7 --launch 'it'\''s $HOME')"));
}

TEST_CASE("the copied command brings back the step, the pitch, the view and the selection") {
    User user("wrong-row-start");
    CHECK(command_line(user.session.state()) == "gridlens wrong-row-start");
    user.does(act::go_to_step, std::size_t{1});
    user.does(act::go_forward);
    user.does(act::choose_variant, std::size_t{1});
    user.does(act::set_pitched, true);
    user.does(act::set_sizes, std::vector<Size>{{"M", 5}}, false);
    user.does(act::show, ViewChoice{"memory"});
    user.does(act::select, thread_selection(user->main.outcome.value->run.launch, 3, Scope::warp));
    user.does(act::look, viz::Camera{2.5, {1.5}, {0, 3}});
    const std::string target =
        "wrong-row-start#step=2,variant=fixed,answered=yes,pitched=yes,random=yes,view=memory,"
        "select=warp:1:0:0:1:0:0,zoom=2.5,top=0.0:3.0,left=1.5";
    CHECK(command_line(user.session.state()) == "gridlens '" + target + "' --set M=5");

    const User other(target, [](Case of) { return with_size(std::move(of), "M", 5); });
    CHECK(to_toml(*other->document.of) == to_toml(*user->document.of));
    CHECK(window_title(other.session.state()) == window_title(user.session.state()));
    CHECK(other->view == user->view);
    CHECK(other->selection == user->selection);
    CHECK(other->camera == user->camera);
}

TEST_CASE("a bad bookmark is named") {
    for (const char* entry :
         {"step=9", "view=heat", "zoom=nan", "select=cell:1", "launch=1", "a=b"})
        CHECK_THROWS_WITH_AS(User(std::string("warps#") + entry), doctest::Contains(entry), Error);
}

TEST_CASE("a long line breaks between its clauses, and loses no character") {
    const Listing listing = list_source(
        "a.cu", "    for (int p = 0; p < k; ++p) total += a[row * k + p] * b[p * n + col]; // é");
    const ListedLine& line = listing.lines.at(0);
    const std::vector<Row> rows = rows_of(line, 52, wants_tight_indents(listing, 52));
    REQUIRE(rows.size() == 2);
    CHECK(rows[0].indent == 2);
    CHECK(line.text.substr(rows[1].first).starts_with("total +="));
    for (std::size_t columns = 12; columns < 90; ++columns) {
        std::string shown;
        for (const Row& row : rows_of(line, columns, false))
            shown += line.text.substr(row.first, row.end - row.first);
        CHECK(shown == trimmed(line.text));
    }
}

TEST_CASE("newer work stops work that will not end") {
    Derived<int> derived;
    Job<int, int> job(derived, [] {});
    std::atomic<bool> started = false;
    job.want(1, [&](const Control& control) {
        for (started = true;; std::this_thread::yield()) control.throw_if_stopped();
        return 1;
    });
    while (!started) std::this_thread::yield();
    job.want(2, [](const Control&) { return 2; });
    do job.collect();
    while (derived.busy);
    REQUIRE(derived.current());
    CHECK(*derived.value == 2);
}

TEST_CASE("work that has shown a part gives way at once") {
    Derived<int> derived;
    Job<int, int> job(derived, [] {});
    std::stop_token stop;
    job.want(1, [&](const Control& control, const std::function<void(int)>& show) {
        stop = control.stop;
        for (show(1);; std::this_thread::yield()) control.throw_if_stopped();
        return 0;
    });
    while (!derived.value) job.collect();
    CHECK(derived.begun());
    CHECK_FALSE(derived.current());
    job.want(2, [](const Control&) { return 2; });
    CHECK(stop.stop_requested());
    CHECK_FALSE(derived.begun());
}

TEST_CASE("a cause arrives without a new picture, and the selection stays") {
    User user("transposed-grid");
    const Selection selection{Scope::cell, BufferCell{the_output, {1, 1}}};
    user.does(act::select, selection);
    user.does(act::set_sizes, std::vector<Size>{{"N", 30}}, false);
    const Check& check = *user->main.check.value;
    CHECK(user.picture().outcome->checked == check.found);
    CHECK(check.found->execution.causes().empty());
    CHECK(causes_of(user.session.state()).at(0).proven);
    CHECK(user->selection == selection);
}

TEST_CASE("source is coloured across lines, and an unclosed comment or string ends with the file") {
    const Listing listing = list_source("a.cu", "\tint x; /* a\r\nb */ threadIdx \"q\\");
    REQUIRE(listing.lines.size() == 2);
    CHECK(listing.lines[0].text == "    int x; /* a");
    CHECK(listing.lines[0].syntax[4] == Syntax::keyword);
    CHECK(listing.lines[1].syntax[0] == Syntax::comment);
    CHECK(listing.lines[1].syntax[5] == Syntax::cuda);
    CHECK(listing.lines[1].syntax.back() == Syntax::text);
    CHECK(list_source("a.cu", "/*").lines.at(0).text == "/*");
}

} // namespace
} // namespace gridlens::window
