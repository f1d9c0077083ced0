#include "solver/summary/engine.hpp"

#include "solver/smt/smt.hpp"
#include "solver/summary/prove/divergence.hpp"
#include "solver/summary/prove/one_block.hpp"
#include "solver/summary/prove/races.hpp"
#include "solver/summary/prove/witnesses.hpp"
#include "solver/summary/run/draws.hpp"
#include "solver/summary/run/executor.hpp"

namespace gpubmc::summary {
namespace {

// Below so many instructions, other engines are better at finding a bug once the proof has failed.
constexpr double kWorthSearching = 1e7;
// After so many questions without an answer, or with a finding, no more are asked.
constexpr unsigned kMaxOpenQuestions = 6;
constexpr unsigned kMaxConfirmed = 64;
constexpr unsigned kMaxDetours = 3;  // from a question to one about an earlier iteration

struct Enough {};

// Asks every question, in the order of the program.
class Prover {
 public:
  Prover(const Code& code, Context& context, Algebra& algebra, const Summary& summary,
         std::shared_ptr<Registry> registry)
      : code_(code),
        context_(context),
        algebra_(algebra),
        summary_(summary),
        decider_(algebra, context),
        witnesses_(code, context, algebra, decider_, summary, std::move(registry)) {}

  Evidence run(unsigned open_questions) {
    open_left_ = open_questions;
    try {
      size_t launches = 0;
      for (const Doubt& doubt : summary_.doubts) {
        while (launches < doubt.launches_before) prove(summary_.launches[launches++]);
        ask_about(doubt, nullptr);
      }
      while (launches < summary_.launches.size()) prove(summary_.launches[launches++]);
      look_at_assumptions();
      if (!evidence_.gap) note_reached();
    } catch (const Enough&) {
      note_gap("the search ended early");
    } catch (const Declined& declined) {
      note_gap(declined.what());
    } catch (const LimitReached& limit) {
      note_gap(limit.what());
    }
    return std::move(evidence_);
  }

  bool shows_excerpt = false;
  std::set<std::string> caveats;

 private:
  void note_gap(std::string why) {
    if (!evidence_.gap) evidence_.gap = std::move(why);
  }

  Question question_of(const Doubt& doubt, const Launch* launch) {
    Question question{.conditions = {doubt.guard, doubt.condition},
                      .kind = doubt.kind,
                      .sites = {doubt.site, kNone<SiteId>},
                      .what = doubt.what,
                      .launch = launch,
                      .host_loops = launch != nullptr ? launch->host_loops : doubt.nest,
                      .work_before = launch != nullptr ? launch->work_before : doubt.work_before};
    if (launch != nullptr)
      question.threads.push_back({launch->block_index, launch->rank(algebra_), doubt.nest, doubt.position});
    if (launch != nullptr && !launch->draws.empty()) question.facts = launch->facts;
    return question;
  }

  void ask_about(const Doubt& doubt, const Launch* launch) {
    if (!doubt.is_caveat) return ask(question_of(doubt, launch));
    caveats.insert(code_.source.where(doubt.site) + ": " + doubt.what +
                   "; the proof holds for any number of its iterations");
    // A loop of the host's own libraries is trusted to end.
    may_never_come_ |= launch != nullptr || doubt.site == kNone<SiteId> || code_.source[doubt.site].is_user;
  }

  void prove(const Launch& launch) {
    const Ask asker = [&](const Question& question) { ask(question); };
    ask_about_barriers(code_, context_.options, algebra_, decider_, launch, asker);
    if (launch.pipeline) prove_pipeline(launch, *launch.pipeline);
    for (const Doubt& doubt : launch.doubts) {
      if (!is_of_block(doubt, launch)) ask_about(doubt, &launch);
    }
    ask_about_races(code_, context_, algebra_, launch, asker);
    ++context_.stats.counts["summarised launches"];
  }

  // These are settled before a pipeline's block is, so that a finding after its loop can be shown by an excerpt.
  static bool is_of_block(const Doubt& doubt, const Launch& launch) {
    return launch.pipeline && (doubt.is_stop || !doubt.kind);
  }

  void prove_pipeline(const Launch& launch, const Handover& handover) {
    std::vector<const Edge*> stops;
    for (const Doubt& doubt : launch.doubts) {
      if (!is_of_block(doubt, launch)) continue;
      if (!doubt.is_stop) {
        ask_about(doubt, &launch);
      } else if (std::ranges::find(stops, doubt.edge) == stops.end() &&
                 decider_.decide({doubt.guard, doubt.condition}, Decider::Effort::Small).answer != Answer::No) {
        stops.push_back(doubt.edge);
      }
    }
    if (!evidence_.gap) prove_block(launch, OneBlock(code_, algebra_, launch, handover, stops));
  }

  void prove_block(const Launch& launch, const OneBlock& block) {
    Context own{context_.options, context_.budget};
    own.options.kinds = FindingKinds::all();
    own.options.all_findings = false;
    own.options.program_dump = own.options.smt_dump = nullptr;
    const Result result = smt::check_pipeline(block.code(), own);
    ++context_.stats.counts["summarised pipelines"];
    evidence_.concessions.add(result.concessions);
    if (result.verdict == Verdict::Verified) return;
    if (result.findings.empty()) return note_gap("a block of the pipeline was not proved: " + result.reason);
    constexpr const char* kWhat = "a block of this pipeline may have a finding here";
    const Finding& finding = result.findings[0];
    const Execution& execution = *finding.execution;
    const SiteId site =
        finding.events.empty() ? execution.threads.at(finding.threads[0]).site : execution[finding.events[0]].site;
    Question question = question_of({.guard = launch.guard, .kind = finding.kind, .site = site}, &launch);
    question.what = kWhat;
    std::ranges::copy(block.inputs_of(execution), std::back_inserter(question.conditions));
    note_gap(code_.source.where(site) + ": " + kWhat);
    ask(std::move(question));
  }

  // The summarised loops that an excerpt would leap in.
  static Nest loops_of(const Question& question) {
    Nest loops = question.host_loops;
    if (!question.threads.empty() && !question.threads[0].nest.empty()) loops.push_back(question.threads[0].nest[0]);
    return loops;
  }

  // Restricts it to the first iterations in which it holds.
  void move_to_start(Question& question, Point& point) {
    for (const Level& level : loops_of(question)) {
      for (Int least = 0; least < point[level.counter];) {
        const Int middle = least + (point[level.counter] - least) / 2;
        Conjunction earlier = question.conditions;
        earlier.push_back(algebra_.at_most(level.counter, {middle}));
        Decision decision = decider_.decide(std::move(earlier), Decider::Effort::Small);
        decision.point ? void(point = std::move(*decision.point)) : void(least = middle + 1);
      }
      question.conditions.push_back(algebra_.equal(level.counter, {point[level.counter]}));
    }
  }

  std::vector<Question> all_doubts() {
    std::vector<Question> all;
    for (const Doubt& doubt : summary_.doubts) {
      if (!doubt.is_caveat) all.push_back(question_of(doubt, nullptr));
    }
    for (const Launch& launch : summary_.launches) {
      for (const Doubt& doubt : launch.doubts) {
        if (!doubt.is_stop) all.push_back(question_of(doubt, &launch));
      }
    }
    return all;
  }

  // A doubt that may come true in an earlier iteration, wherever it stands in the loop. Or one before the loop, which
  // a question about a barrier is asked ahead of.
  std::optional<Question> earlier_doubt(const Question& question, Point& point) {
    if (!doubts_) doubts_ = all_doubts();
    const Nest loops = loops_of(question);
    for (const Question& other : *doubts_) {
      const Nest own = loops_of(other);
      Condition is_earlier = question.launch != nullptr && other.launch == question.launch &&
                                     other.threads[0].position < question.threads[0].position &&
                                     (own.size() == other.host_loops.size() || own != loops)
                                 ? kAlways
                                 : kNever;
      for (size_t at = 0; at < std::min(own.size(), loops.size()) && own[at] == loops[at]; ++at)
        is_earlier = algebra_.either(is_earlier, algebra_.less(own[at].counter, {point[own[at].counter]}));
      if (is_earlier == kNever) continue;
      Question earlier = other;
      earlier.conditions.push_back(is_earlier);
      if (decider_.decide(earlier.conditions).answer != Answer::No) return earlier;
    }
    return std::nullopt;
  }

  Decision decide(const Question& question) {
    Decision decision = decider_.decide(question.conditions);
    if (decision.answer == Answer::No || question.launch == nullptr || question.launch->draws.empty()) return decision;
    Conjunction known = question.conditions;
    std::ranges::copy(question.facts, std::back_inserter(known));
    const std::vector<Reservation> reservations = reservations_in(algebra_, *question.launch, known);
    if (reservations.empty()) return decision;
    std::ranges::copy(facts_about(algebra_, reservations), std::back_inserter(known));
    Decision informed = decider_.decide(std::move(known));
    return informed.answer == Answer::Unknown ? decision : informed;
  }

  void ask(Question question, unsigned detours = kMaxDetours) {
    const auto key = [&] { return finding_key(code_.source, *question.kind, question.sites[0], question.sites[1]); };
    if (question.is_harmless && !context_.options.kinds.has(*question.kind) && question.kind == FindingKind::DataRace)
      return;
    if (question.kind && !keys_.empty() && keys_.contains(key()) && (question.is_harmless || evidence_.gap)) return;
    Decision decision = decide(question);
    if (decision.answer == Answer::No) return;
    Confirmed confirmed;
    // A replay selects blocks, not clusters.
    const bool has_clusters = question.launch != nullptr && question.launch->grid.cluster.volume() > 1;
    if (decision.point && question.sites[0] != kNone<SiteId> && (question.kind || question.launch != nullptr) &&
        !has_clusters) {
      move_to_start(question, *decision.point);
      std::optional<Question> earlier = evidence_.gap ? std::nullopt : earlier_doubt(question, *decision.point);
      if (earlier && detours > 0) ask(std::move(*earlier), detours - 1);
      confirmed =
          witnesses_.confirm(question, std::move(*decision.point), !earlier && !evidence_.gap && !may_never_come_);
    }
    for (Finding& finding : confirmed.findings) {
      if (keys_.insert(finding_key(code_.source, finding)).second) evidence_.findings.push_back(std::move(finding));
      shows_excerpt |= confirmed.is_excerpt;
    }
    if (!confirmed.findings.empty()) {
      if (!question.is_harmless || !keys_.contains(key())) note_gap("a summary does not say what follows a finding");
      if (!context_.options.all_findings || ++confirmed_ == kMaxConfirmed) throw Enough{};
      return;
    }
    std::string why(question.what);
    if (question.sites[0] != kNone<SiteId>) why = code_.source.where(question.sites[0]) + ": " + why;
    if (question.sites[1] != kNone<SiteId>) why += " with " + code_.source.where(question.sites[1]);
    if (question.kind) why += decision.point ? ", but no run was found that shows it" : ", and that was not decided";
    note_gap(std::move(why));
    if (--open_left_ == 0) throw Enough{};
  }

  void look_at_assumptions() {
    const Condition are_met = !summary_.breaks_assumption;
    evidence_.meets_assumptions =
        (algebra_.marks(are_met) & kData) == 0 && decider_.decide({are_met}).answer == Answer::Yes;
    if (!evidence_.meets_assumptions) note_gap("no execution was shown to meet all assumptions");
  }

  void note_reached() {
    evidence_.reached.resize(code_.instruction_count);
    for (const auto& [instruction, guard] : summary_.visits) {
      if (!evidence_.reached[index(instruction)])
        evidence_.reached[index(instruction)] = decider_.decide({guard}, Decider::Effort::Small).answer != Answer::No;
    }
  }

  const Code& code_;
  Context& context_;
  Algebra& algebra_;
  const Summary& summary_;
  Decider decider_;
  Witnesses witnesses_;
  Evidence evidence_;
  std::set<FindingKey> keys_;
  std::optional<std::vector<Question>> doubts_;  // listed when a finding first needs them
  unsigned open_left_ = 0;
  unsigned confirmed_ = 0;
  bool may_never_come_ = false;  // the rest follows a loop that was not shown to end
};

// Then the summaries would unroll as much as the others do.
bool are_pipelines_single(const Summary& summary) {
  const auto is_single = [](const Launch& launch) {
    return launch.pipeline && std::ranges::equal(launch.blocks, launch.grid.cluster.extent, {}, {},
                                                 [](uint32_t extent) { return Form{extent}; });
  };
  return !summary.launches.empty() && std::ranges::all_of(summary.launches, is_single);
}

// Unrolling compares the reads of a permutation pair by pair, where a summary has one question.
bool has_permutation(const Code& code) {
  return std::ranges::any_of(code.objects, [](const StaticObject& object) {
    return object.pattern && object.pattern->kind == Pattern::Kind::Distinct;
  });
}

// Unrolling takes each size apart, and only if they are few.
bool has_open_grid(const Summary& summary) {
  return std::ranges::any_of(
      summary.launches, [](const Launch& launch) { return !std::ranges::all_of(launch.blocks, &Form::is_constant); });
}

// Where a race does not end the search, unrolling compares the racing accesses pair by pair.
double least_work(const Options& options) {
  constexpr double kShareWithRaces = 0.15;
  return options.thresholds.least_summarised_work * (options.goes_past_races() ? kShareWithRaces : 1);
}

Result declined(std::string why, const Context& context) {
  return verdict_from({.gap = std::move(why)}, context.options, "summary");
}

}  // namespace

Result check(const Code& code, Context& context, std::atomic<double>* work) {
  const bool yields = work != nullptr;
  std::atomic<double> unwatched;
  const PhaseTimer timer(context.stats, "summary");
  Algebra algebra;
  const auto registry = std::make_shared<Registry>(code);
  Summary summary;
  try {
    Decider decider(algebra, context);
    summary = Executor(code, context, algebra, decider, *registry, yields ? *work : unwatched).run();
  } catch (const LimitReached& limit) {
    return declined(limit.what(), context);
  }
  if (yields && summary.work < least_work(context.options) && !has_permutation(code) && !has_open_grid(summary))
    return declined(summary.is_cut ? summary.doubts.back().what : "the program is small enough to unroll", context);
  if (yields && are_pipelines_single(summary)) return declined("the pipeline has only one block or cluster", context);
  if (context.options.unroll && summary.has_unknown_trip_count)
    return declined("--unroll asks for a bound on a loop whose trip count is not known", context);

  Prover prover(code, context, algebra, summary, registry);
  Evidence evidence = prover.run(yields && summary.work < kWorthSearching ? 1 : kMaxOpenQuestions);
  Result result = verdict_from(std::move(evidence), context.options, "summary");
  if (result.verdict == Verdict::Verified)
    result.notes.insert(result.notes.end(), prover.caveats.begin(), prover.caveats.end());
  if (prover.shows_excerpt) {
    result.notes.emplace_back(
        "the execution shown leaves out threads, launches and iterations that were proved not to bear on "
        "the finding, so its other values may differ from a whole run's");
  }
  return result;
}

}  // namespace gpubmc::summary
