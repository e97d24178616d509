"""The `actr` module. Expected traces and numbers are those of ACT-R 7.28."""

from pathlib import Path

import pytest

import workbench
from workbench import actr

MODEL = """(clear-all)
(defvar *greetings* 0)
(define-model asker
  (sgp :v nil :esc t :seed (1 0))
  (chunk-type fact key (value none))
  (add-dm (one isa fact key 1 value "One"))
  (p ask =goal> key =k ?retrieval> buffer empty state free ==> +retrieval> key =k)
  (p tell =goal> key =k =retrieval> value =v
   ==> !eval! (incf *greetings*) !bind! =n (+ *greetings*) !eval! ("tell" =v =n) -goal>))
"""


@pytest.fixture
def told(tmp_path):
    (tmp_path / "asker.lisp").write_text(MODEL)
    actr.start_afresh(tmp_path)
    heard = []
    actr.add_command("tell", lambda *values: heard.append(values))
    actr.load_act_r_model("asker.lisp")
    return heard


def ask(key):
    actr.goal_focus(["key", key])
    return actr.run(10)[0]


def test_values_cross_as_in_act_r(told):
    [name] = actr.define_chunks(["isa", "fact", "key", "5", "word", "'Hi'", "list", ["a", None]])
    values = [actr.chunk_slot_value(name, slot) for slot in ("key", "word", "list", "value", "no")]
    assert (name, values) == ("FACT0", [5, "'Hi'", ["A", None], "NONE", None])
    assert actr.random(1.0) == 0.417022
    assert actr.get_parameter_value(":seed") == [1, 1]


def test_a_reset_undoes_the_commands_but_keeps_lisp_variables(told):
    actr.add_dm(["two", "key", 2, "value", "second"])
    actr.call_command("set-base-levels", ["one", 1])
    actr.call_command("set-similarities", ["one", "two", -0.25])
    actr.set_parameter_value(":lf", 0.5)
    assert (ask(2), ask(1)) == (0.6, 0.284)
    actr.pdisable("tell")
    actr.reset()
    assert actr.chunk_p("two") is None
    assert actr.call_command("similarity", "one", "two") == -1
    assert ask(1) == 1.1
    assert told == [("SECOND", 1), ("One", 2), ("One", 3)]


def test_a_parameter_that_shapes_the_model_keeps_what_was_done_before_it(told):
    actr.add_dm(["two", "key", 2, "value", "second"])
    actr.set_parameter_value(":lf", 0.5)
    actr.random(1.0)
    for is_on in True, False, True:
        actr.current_connection.evaluate_single("set-parameter-value", ":ul", is_on)
    assert actr.get_parameter_value(":seed") == [1, 1]
    assert ask(2) == 0.6
    actr.trigger_reward(10)
    actr.run(1)
    assert actr.spp("ask", ":u") == [[pytest.approx(0.2 * 9.4)]]
    with pytest.raises(workbench.WorkbenchError, match="straight after a reset"):
        actr.set_parameter_value(":epl", True)
    actr.reset()
    assert actr.get_parameter_value(":ul") is None


def test_a_hook_and_further_rules_can_be_added_before_a_run(told, tmp_path):
    (tmp_path / "more.lisp").write_text("(p guess =goal> key 9 ==> -goal>) (spp guess :u 5)")
    fired = []
    actr.add_command("fired", fired.append)
    actr.set_parameter_value(":cycle-hook", "'fired'")
    actr.load_act_r_code("more.lisp")
    ask(9)
    assert fired == ["GUESS"]


def test_events_breaks_and_their_trace(told, capsys):
    actr.set_parameter_value(":v", True)
    actr.set_parameter_value(":trace-detail", "low")
    actr.schedule_event_relative(1, "tell", params=["a", [1.5]], output="low")
    actr.call_command("delete-event", actr.schedule_event(1.5, "tell"))
    actr.schedule_break_relative(2, details="enough")
    assert actr.run(10)[::2] == [2.0, True]
    assert told == [("a", [1.5])]
    assert capsys.readouterr().out.splitlines() == [
        "     1.000   NONE                   tell a (1.5)",
        "     2.000   ------                 BREAK-EVENT enough",
    ]


def test_a_run_can_wait_for_a_condition(told):
    actr.add_command("has-told", lambda time: bool(told))
    actr.goal_focus(["key", 1])
    actr.schedule_event(5, "has-told", params=[0])
    assert actr.run_until_condition("has-told")[0] == 1.1


def test_chunks_and_parameters_print_as_in_act_r(told, capsys):
    assert actr.sdm("key", 1) == ["ONE"]
    actr.spp("ask", ":at")
    actr.hide_output()
    actr.dm()
    expected = 'ONE\n   KEY  1\n   VALUE  "One"\n\nParameters for production ASK:\n :AT  0.050\n'
    assert capsys.readouterr().out == expected


def test_a_simulated_request_ranks_the_matches(told, capsys):
    actr.add_dm(["other", "key", 1], ["two", "key", 2])
    actr.sdp("other", ":base-level", 0.5)
    assert actr.simulate_retrieval_request("key", 1) == ["OTHER", "ONE"]
    assert capsys.readouterr().out.endswith("Chunk OTHER with activation 0.5 is the best\n")


def test_wrong_values_warn_and_what_is_missing_is_named(told, capsys):
    assert actr.mod_chunk("one", "key", 2) is None
    assert "one is in memory" in capsys.readouterr().out
    for call, message in [
        (lambda: actr.define_module("m", [], []), "actr.define_module is not available"),
        (lambda: actr.call_command("emma"), "The command emma is not available"),
        (lambda: actr.set_parameter_value(":cia", True), ":cia is not supported"),
        (lambda: actr.install_device(["motor", "cursor", "joystick1"]), "device .* not supported"),
    ]:
        with pytest.raises(workbench.WorkbenchError, match=message):
            call()


def test_a_fault_in_a_scripts_command_is_shown_and_the_run_goes_on(told, capsys):
    actr.add_command("tell", lambda value, count: 1 / 0)
    assert ask(1) == 1.1
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_window_outlives_a_reset_but_not_a_reload(told):
    window = actr.open_exp_window("Task")
    actr.reset()
    assert actr.add_text_to_exp_window(None, "a") == ["Task", "TEXT-VDI-0"]
    actr.reload()
    assert actr.clear_exp_window(window) is None


def test_a_second_model_is_refused(told, tmp_path):
    (tmp_path / "other.lisp").write_text("(define-model other)")
    with pytest.raises(workbench.WorkbenchError, match="Only one model"):
        actr.load_act_r_model("other.lisp")


def test_a_model_may_load_files_and_call_the_script_as_it_loads(told, tmp_path):
    (tmp_path / "rule.lisp").write_text("\n(p go =goal> ==> -goal>)")
    (tmp_path / "m.lisp").write_text(
        '(clear-all) (define-model m (load "rule.lisp") (call-act-r-command "tell" 1))'
    )
    actr.load_act_r_model("m.lisp")
    actr.reset()
    assert (actr.all_productions(), told) == (["GO"], [(1,), (1,)])
    (tmp_path / "rule.lisp").write_text("\n(p go ==> +manual> cmd sing)")
    with pytest.raises(workbench.WorkbenchError, match=r"rule\.lisp:2:"):
        actr.reload()


def test_a_rule_has_the_same_commands_and_a_reset_undoes_them():
    simulation = workbench.Simulation(
        workbench.compile_model(
            """(define-model m (chunk-type n v) (goal-focus (v 1))
            (defun note () (add-dm (late v 2)))
            (p wait =goal> ==> -goal> !eval! (schedule-event-relative 1 'note)))"""
        )
    )
    for _ in range(2):
        simulation.run(5)
        assert [(c.name, c.created) for c in simulation.memory.chunks[1:]] == [("LATE", 1050)]
        simulation.reset()


def test_a_lisp_experiment_points_to_its_model(tmp_path):
    (tmp_path / "unit").mkdir()
    (tmp_path / "unit" / "asker.lisp").write_text(MODEL)
    driver = Path(tmp_path, "task.lisp")
    driver.write_text('(load-act-r-model "ACT-R:unit;asker.lisp") (defun go () (run 1))')
    with pytest.raises(workbench.WorkbenchError, match=r"Its model is .*asker\.lisp"):
        workbench.open_project(driver)


def test_parameters_hooks_and_rules_can_change_after_a_run(told, tmp_path):
    (tmp_path / "more.lisp").write_text("(p guess =goal> key 9 ==> -goal>) (spp guess :reward 5)")
    assert ask(1) == 1.1
    fired = []
    actr.add_command("fired", fired.append)
    for name, value in (":esc", False), (":dat", 0.1), (":cycle-hook", "'fired'"):
        actr.set_parameter_value(name, value)
    assert (ask(1), fired) == (0.05, ["ASK"])  # It keeps the firing time that it has used.
    for name in ":esc", ":ul":
        actr.set_parameter_value(name, True)
    actr.load_act_r_code("more.lisp")
    actr.pdisable("ask")
    ask(9)
    assert actr.spp("guess", ":u") == [[pytest.approx(0.2 * 4.9)]]
    actr.reset()
    assert (ask(1), actr.all_productions(), len(fired)) == (1.1, ["ASK", "TELL"], 2)


def test_the_last_utility_and_activation_can_be_read(told, capsys):
    actr.set_parameter_value(":egs", 0.2)
    actr.set_parameter_value(":ans", 0.3)
    actr.set_parameter_value(":rt", -9)
    actr.record_history("retrieval-history")
    assert actr.spp("ask", ":utility") == [[None]]
    ask(1)
    assert actr.spp("ask", ":utility") == [[0.0670021]]
    last = actr.sdp("one", ":last-retrieval-activation", ":last-retrieval-time")
    assert last == [[-1.7609723, 0.05]]
    assert actr.get_parameter_value(":seed") == [1, 3]
    assert (actr.whynot_dm("one"), actr.saved_activation_history()) == (["ONE"], [[50, "ONE"]])
    assert capsys.readouterr().out.endswith("ONE was the chunk chosen to be retrieved\n")
    actr.print_activation_trace(50)
    assert "Adding transient noise -1.7609723\n" in capsys.readouterr().out


def test_a_run_stops_at_a_rule_or_after_some_events(told, capsys):
    actr.set_parameter_value(":v", True)
    actr.set_parameter_value(":trace-filter", "production-firing-only")
    actr.schedule_event_after_module("declarative", "tell", params=["asked"])
    assert actr.pbreak("tell") == ["TELL"]
    assert (ask(1), told) == (1.05, [("asked",)])
    assert capsys.readouterr().out.splitlines()[:4] == [
        "     0.050   PROCEDURAL             PRODUCTION-FIRED ASK",
        "(P TELL",
        "   =GOAL>",
        "       KEY 1",
    ]
    actr.set_parameter_value(":trace-filter", None)
    actr.run_n_events(1)
    assert capsys.readouterr().out.splitlines() == [
        "     1.100   PROCEDURAL             PRODUCTION-FIRED TELL",
        "     1.100   ------                 Stopped because event limit reached",
    ]
    actr.run(1)
    assert "CLEAR-BUFFER GOAL" in capsys.readouterr().out


def test_forms_below_a_call_of_the_script_see_its_chunks(told, tmp_path):
    (tmp_path / "m.lisp").write_text(
        """(clear-all) (define-model m (sgp :esc t :v nil) (chunk-type n v)
        (call-act-r-command "fill") (add-dm (second v 2)) (set-base-levels (first 3))
        (p go =goal> v first ==> -goal>) (goal-focus first))"""
    )
    actr.add_command("fill", lambda: actr.add_dm(["first", "v", "first"]))
    actr.load_act_r_model("m.lisp")
    for _ in range(2):
        assert (actr.dm(), actr.sdp("first", ":base-level")) == (["SECOND", "FIRST"], [[3.0]])
        assert actr.run(1)[0] == 0.05
        actr.reset()


def test_what_act_r_would_pass_over_is_left_out_with_a_warning(told, tmp_path, capsys):
    text = """(clear-all) (define-model m (sgp :lf -1 :esc t) (chunk-type n v) (goal-focus lost)
    (p wrong +goal> v 1 ==>) (p odd =goal> ==> ?goal> state free -goal>) %s)"""
    (tmp_path / "m.lisp").write_text(text % "")
    actr.load_act_r_model("m.lisp")
    assert actr.all_productions() == ["ODD"]
    assert [actr.get_parameter_value(name) for name in (":lf", ":esc")] == [1.0, True]
    assert capsys.readouterr().err.count("is left out") == 4
    (tmp_path / "m.lisp").write_text(text % "(p twice =goal> ==> =goal> v 1 v 2)")
    with pytest.raises(workbench.WorkbenchError, match="two values"):
        actr.reload()


def test_a_model_is_found_beside_the_script_and_writes_no_trace_file(told, tmp_path, capsys):
    (tmp_path / "m.lisp").write_text('(clear-all) (define-model m (sgp :v "trace.txt" :lf 0.5))')
    actr.load_act_r_model(r"C:\Users\ada\study\m.lisp")
    assert [actr.get_parameter_value(name) for name in (":v", ":lf")] == [None, 0.5]
    assert "not written to a file" in capsys.readouterr().err


def test_a_list_of_one_name_describes_that_chunk(told, tmp_path):
    (tmp_path / "m.lisp").write_text("(clear-all) (define-model m (chunk-type n v))")
    actr.load_act_r_model("m.lisp")
    copy = actr.set_buffer_chunk("imaginal", actr.define_chunks(["v", 3]))
    assert actr.chunk_slot_value(copy, "v") == 3


def test_the_time_of_a_long_run_is_rounded_as_act_r_rounds_it(told, tmp_path):
    (tmp_path / "m.lisp").write_text("(clear-all) (define-model m)")
    actr.load_act_r_model("m.lisp")
    actr.run_full_time(17400)
    actr.run_full_time(0.181)
    assert (actr.get_time(), actr.mp_time()) == (17400181, 17400.18)


NEAR = """(define-model near (sgp :v nil :esc t :ppm 1 {})
  (chunk-type job step) (define-chunks a b c)
  (p one =goal> step a ==> !eval! ("tell" 1) -goal>)
  (p two =goal> step b ==> !eval! ("tell" 2) -goal>)
  (p three =goal> step b ==> -goal>) (spp three :u -5))
"""


def test_partial_matching_of_rules_follows_changes_of_similarity(told, tmp_path):
    (tmp_path / "near.lisp").write_text("(clear-all)" + NEAR.format(""))
    actr.load_act_r_model("near.lisp")
    for similar in None, "a", "b", "reset":
        if similar == "reset":
            actr.reset()
        elif similar:
            actr.call_command("set-similarities", ["c", similar, -0.5 if similar == "a" else -0.1])
        actr.goal_focus(["step", "c"])
        actr.run(1)
    assert told == [(1,), (2,)]


@pytest.mark.parametrize("cached", ["t", "nil"])
def test_partial_matching_of_rules_asks_the_hook_again_after_a_reset(told, tmp_path, cached):
    similar = []
    actr.add_command("alike", lambda wanted, _: -0.5 if wanted in similar else -1)
    hook = f':sim-hook "alike" :cache-sim-hook-results {cached}'
    (tmp_path / "near.lisp").write_text("(clear-all)" + NEAR.format(hook))
    actr.load_act_r_model("near.lisp")
    for similar[:] in [], ["B"], ["A"]:
        actr.reset()
        actr.goal_focus(["step", "c"])
        actr.run(1)
    assert told == [(2,), (1,)]


def test_a_list_that_holds_itself_is_refused(told, capsys):
    endless = []
    endless.append(endless)
    assert actr.define_chunks(["key", endless]) is None
    assert "nested so deeply" in capsys.readouterr().out


def test_under_partial_matching_each_rule_is_in_the_conflict_set_once(told, tmp_path):
    anything = "(p four =goal> step =any ==> -goal>) (spp three"
    model = NEAR.format(":egs 1 :seed (1 0)").replace("(spp three", anything)
    (tmp_path / "near.lisp").write_text("(clear-all)" + model)
    actr.load_act_r_model("near.lisp")
    actr.goal_focus(["step", "b"])
    actr.run(1)
    assert actr.get_parameter_value(":seed") == [1, 3]  # Noise for two, three and four.


def test_a_scripts_hook_hears_of_the_chunks_that_the_model_adds(told, tmp_path):
    text = MODEL.replace(":esc t", ':esc t :chunk-add-hook "tell"').replace(
        '"One"))', '"One") (two isa fact key 2))'
    )
    (tmp_path / "asker.lisp").write_text(text)
    actr.reload()
    assert told == [("ONE",), ("TWO",)]
    actr.reset()
    assert told == [("ONE",), ("TWO",)] * 2


@pytest.mark.parametrize("written", ["#\\_", '"_"'])
def test_a_word_character_may_be_written_as_a_string(told, tmp_path, written):
    text = MODEL.replace("(chunk-type", f"(add-word-characters {written}) (chunk-type")
    (tmp_path / "asker.lisp").write_text(text)
    actr.reload()
    actr.install_device(window := actr.open_exp_window("Words", visible=False))
    actr.add_text_to_exp_window(window, "one_word")
    actr.run(1)
    assert '"one_word"' in actr.printed_visicon()
