// What the report says of each kind of finding and each cause, on programs whose one execution is known.
#include <catch2/catch.hpp>

#include "report/explain/build.hpp"
#include "report/render/render.hpp"
#include "tests/core/program.hpp"

namespace gpubmc::test {
namespace {

using Catch::Contains;
using enum Order;

constexpr AccessMode atomic(Order order, Scope scope = Scope::Device) { return {.order = order, .scope = scope}; }

struct Explained : Program {
  Pointer data = global("data", 4);
  Pointer flag = global("flag", 4);
  Body write = [&] { store(data, i32(42)); };
  Body read = [&] { load(data, 32); };
  report::Explanation finding;

  std::string text() {
    run();
    const report::Report report = report::from_result(built, options, {Verdict::Violation, "", result.findings});
    finding = report.findings.at(0);
    return report::render_text(report, {});
  }

  std::string kernel(uint32_t blocks, uint32_t threads, const Body& body) {
    build_kernel(blocks, threads, body);
    return text();
  }

  std::string host(const Body& body) {
    built = build(function("main", body));
    return text();
  }

  std::string two_blocks(const Body& first, const Body& second) {
    return kernel(2, 1, [&] { if_then(compute(Op::Eq, position(Position::BlockIndex), i32(0)), first, second); });
  }

  // Thread 0 writes, then thread 1 reads, with `between` for both.
  std::string across(const Body& between, uint32_t threads = 2) {
    return kernel(1, threads, [&] {
      if_then(is_lane(0), write);
      between();
      if_then(is_lane(threads - 1), read);
    });
  }

  // The write is on line 1, the first fence on 2, the flag's store on 3, its load on 4 and the second fence on 5.
  std::string message(std::optional<AccessMode> before, AccessMode raise, AccessMode poll,
                      std::optional<AccessMode> after) {
    const auto send = [&] {
      at(1);
      write();
      at(2);
      if (before) fence(before->order, before->scope, before->spaces);
      at(3);
      store(flag, i32(1), raise);
    };
    return two_blocks(send, [&] {
      at(4);
      load(flag, 32, poll);
      at(5);
      if (after) fence(after->order, after->scope, after->spaces);
      at(6);
      read();
    });
  }

  // "CODE@LINE" of each cause, with spaces between; without lines if `with_lines` is false.
  std::string causes(bool with_lines = false) const {
    std::string all;
    for (const report::Cause& cause : finding.causes) {
      all += (all.empty() ? "" : " ") + std::string(cause.code);
      if (with_lines) all += "@" + std::to_string(cause.stack.at(0).line);
    }
    return all;
  }
};

TEST_CASE_METHOD(Explained, "a race is told whole") {
  CHECK(message(atomic(SeqCst, Scope::Block), atomic(Relaxed), atomic(Acquire), {}) ==
        R"(program:1:1: error: data race on `data` [data-race]
program:1:1: note: thread 0 of block 0 writes 42 to `data` (not atomic)
program:6:1: note: thread 0 of block 1 reads 42 from `data` (not atomic)
program:2:1: why: this fence has block scope, and thread 0 of block 1 is in another block: it needs device scope
trace: the events that lead there
  program:1:1: thread 0 of block 0 writes 42 to `data` (not atomic)
  program:2:1: thread 0 of block 0 passes a fence (seq_cst, block scope)
  program:3:1: thread 0 of block 0 writes 1 to `flag` (relaxed, device scope)
  program:4:1: thread 0 of block 1 reads 1 from `flag` (acquire, device scope)
  program:6:1: thread 0 of block 1 reads 42 from `data` (not atomic)

violation: 1 finding
  memory model: scoped RC11
  checked for: data-race, scope-race, barrier-divergence, assertion, hang, invalid-access
)");
}

TEST_CASE_METHOD(Explained, "each missing part of a message's synchronisation is blamed, and no other") {
  using Fence = std::optional<AccessMode>;
  const AccessMode local_only{.order = SeqCst, .spaces = Spaces::Shared};
  const auto [before, raise, poll, after, expected] = GENERATE_COPY(table<Fence, Order, Order, Fence, std::string>({
      {{}, Relaxed, Acquire, {}, "no-release@3"},
      {{}, Release, Relaxed, {}, "no-acquire@4"},
      {{}, Relaxed, Relaxed, {}, "no-release@3 no-acquire@4"},
      {atomic(Acquire), Relaxed, Relaxed, atomic(Release), "no-release@3 no-acquire@4"},
      {atomic(Release), Relaxed, Relaxed, atomic(Acquire, Scope::Block), "narrow-scope@5"},
      {atomic(Release, Scope::Block), Release, Relaxed, {}, "no-acquire@4"},
      {local_only, Relaxed, Acquire, {}, "address-space@2"},
      {{}, Release, Relaxed, local_only, "address-space@5"},
  }));
  message(before, atomic(raise), atomic(poll), after);
  CHECK(causes(true) == expected);
}

TEST_CASE_METHOD(Explained, "a narrow fence is not blamed when a wide one does its work") {
  const auto send = [&] {
    write();
    fence(Release, Scope::Device);
    fence(Release, Scope::Block);
    store(flag, i32(1), atomic(Relaxed));
  };
  two_blocks(send, [&] {
    wait_for(flag, Relaxed);
    read();
  });
  CHECK(causes() == "no-acquire");
}

TEST_CASE_METHOD(Explained, "a scope race blames the side whose scope is too narrow") {
  const bool store_is_narrow = GENERATE(false, true);
  CHECK_THAT(message({}, atomic(Release, store_is_narrow ? Scope::Block : Scope::Device),
                     atomic(Acquire, store_is_narrow ? Scope::Device : Scope::Block), {}),
             Contains("scope race on `flag`") &&
                 Contains(store_is_narrow ? "this store to `flag` has block scope, and thread 0 of block 1"
                                          : "this load of `flag` has block scope, and thread 0 of block 0"));
  CHECK(finding.causes.size() == 1);
}

TEST_CASE_METHOD(Explained, "a race behind a plain flag blames the flag") {
  options.all_findings = true;
  CHECK_THAT(message(atomic(SeqCst), {}, {}, atomic(SeqCst)), Contains("program:3:1: why: a value passes between"));
}

TEST_CASE_METHOD(Explained, "a chain of updates is one hop, whose middle needs no order") {
  kernel(4, 1, [&] {
    at(1);
    if_then(compute(Op::Eq, position(Position::BlockIndex), i32(0)), [&] {
      write();
      fence(SeqCst);
    });
    at(2);
    if_then(compute(Op::Eq, update(Update::Add, flag, i32(1), atomic(Relaxed)), i32(3)), read);
  });
  CHECK(causes(true) == "no-acquire@2");
  CHECK_THAT(finding.causes[0].text, Contains("this update of `flag` sees the signal of thread 0 of block 0"));
}

TEST_CASE_METHOD(Explained, "in a relay, only the hop that fails is blamed") {
  const Pointer second = global("second", 4);
  kernel(3, 1, [&] {
    const auto in_block = [&](uint32_t n, const Body& body) {
      at(10 * n + 10);
      if_then(compute(Op::Eq, position(Position::BlockIndex), i32(n)), body);
    };
    in_block(0, [&] {
      write();
      store(flag, i32(1), atomic(Release));
    });
    in_block(1, [&] {
      wait_for(flag, Acquire);
      store(second, i32(1), atomic(Relaxed));
    });
    in_block(2, [&] {
      wait_for(second, Acquire);
      read();
    });
  });
  CHECK(causes(true) == "no-release@20");
}

TEST_CASE_METHOD(Explained, "races that barriers could have prevented") {
  SECTION("none between") {
    CHECK_THAT(across([] {}), Contains("no barrier lies between") && Contains("lock-step"));
  }
  SECTION("only an earlier one") {
    kernel(1, 2, [&] {
      at(7);
      block_barrier();
      at(8);
      write();
    });
    CHECK(causes(true) == "no-barrier@7");
  }
  SECTION("wrong flags") {
    CHECK_THAT(across([&] { block_barrier(Spaces::Shared); }),
               Contains("this barrier orders local memory only") && Contains("lack CLK_GLOBAL_MEM_FENCE"));
  }
  SECTION("a shuffle") {
    across([&] { exchange(Participants::Warp, i32(3), Exchange::Shuffle, lane()); });
    CHECK(causes() == "orders-no-memory");
  }
  SECTION("another warp's") {
    CHECK_THAT(across([&] { warp_barrier(i32(0xffffffff)); }, 33),
               Contains("thread 0 of block 0 takes no part in this barrier"));
  }
  SECTION("one that the writer left early") {
    options.allow_early_exit = true;
    CHECK_THAT(across([&] { if_then(is_lane(1), [&] { block_barrier(); }); }),
               Contains("thread 0 of block 0 exited before this barrier") && Contains("--allow-early-exit"));
  }
}

TEST_CASE_METHOD(Explained, "races that no barrier could have prevented") {
  SECTION("blocks") {
    CHECK_THAT(two_blocks(write, write),
               Contains("different blocks, which no barrier orders") && Contains("same value"));
  }
  SECTION("extents") {
    CHECK_THAT(two_blocks([&] { store(data, i32(1), atomic(Relaxed)); },
                          [&] { load(advance(data, i32(2)), 16, atomic(Relaxed)); }),
               Contains("data race on bytes 2..3 of `data`") &&
                   Contains("4 bytes at offset 0, the other 2 bytes at offset 2"));
  }
  SECTION("volatile") {
    CHECK_THAT(kernel(2, 1, [&] { store(data, i32(1), {.is_volatile = true}); }), Contains("--volatile relaxed"));
  }
  SECTION("launches") {
    const Operand fill = function("fill", write);
    CHECK_THAT(host([&] { repeat(i32(2), [&](Operand) { launch(fill, 1, 1); }); }),
               Contains("thread 0 of block 0 in launch 2 (`fill`)"));
    CHECK(causes() == "different-launches");
  }
  SECTION("host and device") {
    const Operand fill = function("fill", write);
    CHECK_THAT(host([&] {
                 launch(fill, 1, 1);
                 read();
               }),
               Contains("the main thread reads"));
    CHECK(causes() == "host-and-device");
  }
  SECTION("a harness") {
    code().host_device = 0;
    const Operand worker = function("worker", {32}, [&](const Operands& group) {
      set_block(group[0]);
      write();
    });
    CHECK_THAT(host([&] { repeat(i32(2), [&](Operand i) { spawn(worker, {compute(Op::Add, i, i32(5))}); }); }),
               Contains("thread 1 of group 5 writes") && Contains("thread 2 of group 6 writes"));
    CHECK(causes() == "no-synchronisation");
  }
}

TEST_CASE_METHOD(Explained, "the trace stays short however many threads lead there") {
  kernel(256, 256, [&] {
    const Operand ticket = update(Update::Add, flag, i32(1), atomic(Relaxed));
    if_then(compute(Op::Eq, ticket, i32(0)), [&] {
      write();
      update(Update::Add, flag, i32(0), atomic(Relaxed));
    });
    if_then(compute(Op::Eq, ticket, i32(65535)), read);
  });
  CHECK(causes() == "no-release no-acquire");
  CHECK(finding.sites[1].thread.text == "thread 255 of block 255");
  CHECK(finding.trace.size() == 4);
}

TEST_CASE_METHOD(Explained, "the inputs that the witness chose are shown, up to a limit") {
  const Pointer in = unknown_global("in", 64);
  for (int64_t byte = 1; byte <= 13; ++byte) witness.contents[{make_id<ObjectId>(in.object.bits), byte}] = 7;
  CHECK_THAT(host([&] {
               repeat(i32(20), [&](Operand i) { load(advance(in, i), 8); });
               stop(Terminator::Kind::Assertion, "assertion `no` fails");
             }),
             Contains("error: assertion `no` fails [assertion]") && Contains("  byte 1 of in = 7\n") &&
                 !Contains("byte 0 of in =") && Contains("  and 3 more\n"));
}

TEST_CASE_METHOD(Explained, "divergence says how the threads differ") {
  const Body barrier = [&] {
    at(50);
    block_barrier();
  };
  SECTION("exit") {
    CHECK_THAT(kernel(1, 2, [&] { if_then(is_lane(0), barrier); }),
               Contains("waits for thread 1 of block 0, which has exited") && Contains("--allow-early-exit"));
  }
  SECTION("site") {
    CHECK_THAT(kernel(1, 2, [&] { if_then(is_lane(0), [&] { block_barrier(); }, barrier); }),
               !Contains("--allow-early-exit"));
    CHECK(causes() == "different-barrier");
  }
  SECTION("call") {
    const Operand helper = function("helper", barrier);
    const auto call_at = [&](uint32_t line) {
      return [&, line] {
        at(line);
        call(helper);
      };
    };
    CHECK_THAT(kernel(1, 2, [&] { if_then(is_lane(0), call_at(7), call_at(9)); }),
               Contains("in `helper`, called from program:7:1") && Contains("in `helper`, called from program:9:1"));
    CHECK(causes() == "different-call");
  }
  SECTION("iteration") {
    kernel(1, 2, [&] { repeat(i32(2), [&](Operand i) { if_then(compute(Op::Eq, i, lane()), barrier); }); });
    CHECK(causes() == "different-iteration");
  }
  SECTION("count") {
    CHECK_THAT(kernel(1, 2, [&] { counted_barrier(flag, i32(3)); }), Contains("for 3 threads"));
  }
}

TEST_CASE_METHOD(Explained, "a hang says what the loop waits for") {
  SECTION("a flag") {
    CHECK_THAT(
        kernel(1, 3, [&] { wait_for(flag, Acquire); }),
        Contains("spins in this loop, like 2 other threads") && Contains("reading 0 from `flag`, its initial value"));
  }
  SECTION("a lock") {
    CHECK_THAT(
        kernel(3, 1,
               [&] { while_loop([&] { return compute(Op::Ne, update(Update::Exchange, flag, i32(1)), i32(0)); }); }),
        Contains("reading 1 from `flag`, which thread 0 of block 0 wrote here"));
  }
  SECTION("nothing") {
    CHECK_THAT(host([&] { while_loop([] { return i1(true); }); }), Contains("reads no memory"));
  }
}

TEST_CASE_METHOD(Explained, "each invalid access has its own words") {
  const auto heap = [&] { return allocate(i32(4), Storage::Heap); };
  std::string words;
  Body body;
  const auto given = [&](const std::string& expected, const Body& code) {
    std::tie(words, body) = std::pair(expected, code);
  };
  SECTION("null") {
    given("read through a null pointer", [&] { load(pointer(i64(0)), 32); });
  }
  SECTION("wild") {
    given("write through an invalid pointer", [&] { store({i32(999)}, i32(0)); });
  }
  SECTION("bounds") {
    given("out-of-bounds read of bytes 4..7 of `data`", [&] { load(advance(data, i32(4)), 32); });
  }
  SECTION("alignment") {
    given("misaligned read of `data`", [&] { load(advance(data, i32(1)), 16, {.alignment = 2}); });
  }
  SECTION("constant") {
    code().objects[data.object.bits].storage = Storage::Constant;
    given("`data` is constant", write);
  }
  SECTION("dynamic") {
    given("--shared-bytes", [&] { load(shared(shared_slot("tile", std::nullopt)), 32); });
  }
  SECTION("foreign") {
    given("belongs to the block of thread 0 of block 0", [&] {
      const Operand other = update(Update::Exchange, global("leak", 8), address(shared(shared_slot("tile", 4))));
      if_then(compute(Op::Ne, other, i64(0)), [&] { load(pointer(other), 32); });
    });
  }
  SECTION("bad free") {
    given("frees `data`", [&] { free(data); });
  }
  SECTION("bad call") {
    given("call through an invalid pointer", [&] { call(data.object); });
  }
  SECTION("freed") {
    const bool twice = GENERATE(false, true);
    given(twice ? "double free of the memory allocated at program:3" : "after it is freed", [&, twice] {
      at(3);
      const Pointer block = heap();
      free(block);
      twice ? free(block) : store(block, i32(0));
    });
  }
  CHECK_THAT(kernel(2, 1, body), Contains(words) && Contains("[invalid-access]"));
}

}  // namespace
}  // namespace gpubmc::test
