"""Random Lisp expressions, and a comparison of our values with those of SBCL.

    python tests/language/lisp_expressions.py SEED COUNT [FILE]

needs `sbcl`, prints each difference and a score, and can save SBCL's answers to a file.
"""

import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from workbench.engine import Simulation, compile_model
from workbench.errors import WorkbenchError

PRELUDE = """
(defun early (gain) (later gain))
(defparameter gain 2) (defparameter *items* (list 4 1 3)) (defconstant +k+ 3)
(defun later (n) (* n gain))
(defun inner (gain) (later 5))
(defun halves (n) (floor n 2))
(defun options (p &optional (q p given) &rest more) (list p q given more))
(defun keys (&key (p 1) (q (list p) given)) (list p q given))
(defun first-even (l) (mapc (lambda (n) (when (evenp n) (return-from first-even n))) l) 'none)
"""
VARIABLES = '(a 3) (b -2) (x 1.5) (l (list 3 1 2)) (m (list 5 9 0 7 2 2 8)) (s "Cab") (z nil)'

# For each kind of value: its simplest forms, then forms with <holes> for other kinds.
KINDS = {
    "i": (
        "0|1|2|3|-1|7|-12|100|16777217|12345678901234567890|a|b|gain|+k+",
        """(+ <i> <i>)|(- <i>)|(* <i> <i> <k>)|(1+ <i>)|(1- <i>)|(mod <i> <i>)|(rem <i> <i>)
        (<round> <n>)|(<round> <n> <n>)|(length <q>)|(list-length <l>)|(count <e> <q> <option>)
        (count-if <p> <l> <range>)|(count-if-not <p> <l>)|(gcd <i> <i>)|(lcm <i> <i>)|(isqrt <i>)
        (char-code <c>)|(parse-integer <numeral>)|(parse-integer <numeral> :junk-allowed t)
        (numerator <r>)|(denominator <r>)|(incf a)|(decf b <i>)|(incf a (incf a))|(setq a <i> b a)
        (later <i>)|(early <i>)|(inner <i>)|(let ((gain <i>)) (later <i>))|(halves <i>)
        (let* ((gain <k>) (a (later 1))) a)|(dotimes (gain <k> (later 1)))|(setf gain <i>)
        (dotimes (i <k> i) (incf a i))|(dotimes (i 6 a) (incf i) (incf a))|(dotimes (i -2 i))
        (dolist (e <l> a) (incf a e))|(reduce <op> <l>)|(reduce <op> <l> :initial-value <i>)
        (reduce <op> <l> :from-end t :key <f>)|(apply <op> <i> <l>)|(funcall <f> <i>)
        (do ((i 0 (1+ i)) (j <i> (+ i j))) ((> i <k>) j))|(incf (car l) <i>)|(decf (nth <k> m))
        (do* ((i 0 (1+ i)) (j 1 (* i j))) ((> i <k>) j) (incf a j))|(setf (<place> m) <i>)
        (loop <for> <filter> <total> <n>)|(loop <for> <for2> <total> (* i j))
        (loop <for> count (evenp i))|(loop (incf a) (when (> a 9) (return a)))
        (loop <for> <total> i into v finally (return v))|(loop for i <steps> finally (return i))
        (labels ((f (n) (if (< n 1) 1 (* n (f (1- n)))))) (f <k>))
        (flet ((later (n) (1+ (later n)))) (funcall #'later <i>))|(setf (elt m <k>) <i>)""",
    ),
    "k": ("0|1|2|3|1|2|4", ""),
    "r": ("1/2|-7/3|22/7|5/2|4", "(/ <i> <i>)|(+ <r> <r>)|(expt <r> <k>)|(expt <r> -2)"),
    "x": (
        "0.0|-0.0|0.1|0.5|2.5|-3.75|2.675|1e7|1.5e-4|123456.789|9.996|1e-10|3e20|x|pi|0.1d0|2d0",
        """(float <n>)|(float <n> <x>)|(sqrt <n>)|(exp <n>)|(log <n>)|(log <n> <n>)|(sin <n>)
        (cos <n>)|(tan <n>)|(atan <n>)|(atan <n> <n>)|(asin <n>)|(acos <n>)|(tanh <n>)
        (coerce <n> 'float)|(coerce <n> 'double-float)|(coerce <n> 'single-float)""",
    ),
    "n": (
        "<i>|<i>|<r>|<x>|<x>",
        """<i>|<x>|<r>|(+ <n> <n>)|(- <n> <n>)|(* <n> <n>)|(/ <n> <n>)|(+ <n> <n> <n>)|(- <n>)
        (/ <n>)|(+ <n>)|(*)
        (* <n> <n> <n>)|(- <n> <n> <n>)|(/ <n> <n> <n>)|(mod <n> <n>)|(rem <n> <n>)|(abs <n>)
        (max <n> <n>)|(min <n> <n> <n>)|(signum <n>)|(expt <n> <k>)|(expt <n> <n>)|(1+ <n>)
        (nth-value 1 (<round> <n> <n>))|(nth-value 1 (<round> <n>))|(incf x <n>)""",
    ),
    "c": (
        r"#\a|#\A|#\b|#\1|#\space|#\é",
        "(char <s> <k>)|(char-upcase <c>)|(char-downcase <c>)|(code-char 65)|(elt <s> <k>)",
    ),
    "y": (
        "'a|'b|'dog|:key|nil|t|'a-1|'3+4|'2nd|'2-|'b2",
        "(intern <s>)|(intern <s> :keyword)|(read-from-string <word>)|(first-even <l>)",
    ),
    "s": (
        r'""|"a"|"A"|"f"|"abc"|"Hello, big World"|" a b "|"12"|"q\"x"|"éß"|s',
        """(string <name>)|(symbol-name <y>)|(string-upcase <name>)|(string-downcase <name>)
        (string-capitalize <name>)|(string-trim <bag> <name>)|(string-left-trim <bag> <s>)
        (string-right-trim <bag> <s>)|(concatenate 'string <s> <s>)|(subseq <s> <k>)|(reverse <s>)
        (subseq <s> <k> <k>)|(princ-to-string <e>)|(prin1-to-string <e>)|(write-to-string <e>)
        (remove <c> <s> <option>)|(substitute <c> <c> <s>)|(remove-duplicates <s>)|(copy-seq <s>)
        (coerce (list <c> <c>) 'string)|(map 'string #'char-upcase <s>)|<format>|<format>|<format>
        <format>|<format>""",
    ),
    "format": (
        '(format nil "<directive>" <e>)|(format nil "<figure>" <n>)|(format nil "<figure>" <x>)',
        """(format nil "<directive>" <e>)|(format nil "<figure>" <n>)|(format nil "<figure>" <n>)
        (format nil "a~&b~%~&<directive>~2%~~ <directive>" <e> <e> <e>)|(format nil "~va" <k> <e>)
        (format nil "~{<directive>~^, ~}." <list>)|(format nil "~{~{~a~}-~}" (list <l> <l>))
        (format nil "~a~^ ~a" <e>)|(format nil "~,vf" <k> <n>)|(format nil "~c" <c>)
        (format nil "~[a~;b~:;c~]" <k>)|(format nil "~:[no~;~a~]" <t> <e>)
        (format nil "~@[is ~a~]." <e>)|(format nil "~d cat~:p" <k>)|(format nil "~a~6t~a" <e> <k>)
        (format nil "~(~a~) ~:(~a~) ~:@(~a~)" <e> <e> <e>)|(format nil "~@{~a~^/~}" <e> <e>)""",
    ),
    "directive": ("~a|~s|~A|~6a|~6@a|~:a|~8s|~d|~5d|~5,'0d|~:d|~@d|~f|~,2f|~$|~5,,,'.a", ""),
    "figure": (
        """~f|~,2f|~,1f|~,0f|~,3f|~,8f|~4f|~1f|~2f|~7f|~6,2f|~3,2f|~8,3f|~@f|~6,1@f|~$|~3$|~@$|~0$
        ~2,3$|~2,1,8$|~d|~8:d|~a""",
        "",
    ),
    "l": (
        """nil|l|m|l|m|*items*|(list 1 2 3 4)|(list 2)|(list 6 5 4 3 2 1 0 9 8 7 3 11 1 4 2 9 5 6)
        (loop for i below 90 collect (mod (* i 7) 31))""",
        """(list <i> <i> <i>)|(cons <i> <l>)|(list* <i> <i> <l>)|(append <l> <l>)|(cdr <l>)
        (append <l> nil <l>)|(rest <l>)|(cddr <l>)|(nthcdr <k> <l>)|(last <l>)|(last <l> <k>)
        (butlast <l>)|(butlast <l> <k>)|(reverse <l>)|(nreverse <l>)|(copy-list <l>)|(copy-seq <l>)
        (subseq <l> <k>)|(subseq <l> <k> <k>)|(sort <l> <order>)|(sort <l> <order> :key <f>)
        (stable-sort <l> <order> :key <f>)|(member <i> <l> <test>)|(member-if <p> <l>)
        (member-if-not <p> <l> :key <f>)|(remove <i> <l> <option>)|(remove <k> <l> :count 1)
        (remove-if <p> <l> <range>)|(remove-if-not <p> <l> :count <k> <range>)|(delete <k> <l>)
        (delete-if <p> <l>)|(delete-if-not <p> <l>)|(remove-duplicates <l>)|(mapcar <f> <l>)
        (remove-duplicates <l> :key <f> :from-end t)|(remove-duplicates <l> :test <order>)
        (mapcar <op> <l> <l>)|(mapc <f> <l>)|(mapcan (lambda (e) (if (evenp e) (list e e))) <l>)
        (map 'list <op> <l> <l>)|(nconc (list <i>) <l>)|(nconc (list a) nil m)|(adjoin <k> <l>)
        (make-list <k> :initial-element <i>)|(push <i> l)|(pushnew <k> m)|(push <i> (cdr m))
        (progn (pop l) l)|(progn (pop (cdr m)) m)|(setf l <l>)|(setf (cdr l) (list <i>))
        (substitute <i> <k> <l>)|(concatenate 'list <l> <l>)|`(1 ,<i> ,@<l>)|`(,@<l> ,<i>)
        (union (cons a <l>) (cons b <l>))|(intersection (cons a <l>) <l>)
        (set-difference (cons a <l>) <l>)|(rplaca l <i>)
        (rplacd l nil)|(progn (rotatef (car l) (nth <k> m)) l)|(loop <for> <filter> collect <i>)
        (loop <for> <filter> collect i)|(loop <for> <for2> collect (+ i j))
        (loop repeat <k> collect a)
        (loop <for> <stop> collect i)|(loop <for> collect i <stop>)|(loop <for> append (list i a))
        (loop <for> nconc (list i) collect 0)|(loop <for> append <l>)
        (loop <for> if (evenp i) collect i else collect (- i) and collect 0 end collect 1)
        (loop <for> when (plusp i) when (oddp i) collect i else collect 0)
        (loop with v = <i> with w = (1+ v) <for> do (incf v i) (incf a) collect (+ v w))
        (loop <for> collect i into v count t into w finally (return (cons w v)))
        (loop repeat <k> for i = 0 then j and j = 1 then (+ i j) collect i)
        (loop <for> while (< i 5) for j = (* i i) collect j)|(loop <for> collect i repeat <k>)
        (loop for (i j) on <l> by #'cddr collect i)|(loop <for> when (find i <l>) collect it)
        (loop initially (incf a) <for> collect a finally (incf b))
        (mapcar #'funcall (loop for i below <k> collect (lambda () i)))
        (let (v) (dolist (e <l>) (push (lambda () e) v)) (mapcar #'funcall v))
        (let (v) (dotimes (e <k>) (push (lambda () e) v)) (mapcar #'funcall v))""",
    ),
    "list": (
        """<l>|(list "f" "j")|(list 'a 'b nil)|(cons 1 2)|(list (cons 'a 1) nil (list 'b 2))
        (list :p 1 :q 2)|(list 'quote 'a)""",
        """<l>|(list <e> <e>)|(cons <e> <e>)|(append <list> <e>)|(acons <y> <e> <pairs>)
        (copy-tree <list>)|(coerce <s> 'list)|(assoc <e> <pairs> <test>)|(rassoc <e> <pairs>)
        (assoc-if #'symbolp <pairs>)|(assoc-if-not #'symbolp <pairs>)|(member <e> <list> <test>)
        (multiple-value-list <e>)|(multiple-value-list <i>)|(options <e>)|(options <e> <e> <e>)
        (keys)|(keys :q <e> :p <e> :q 0)|(keys <y> 1)|(last <list>)|(butlast <list>)
        (multiple-value-bind (p q r) <e> (list p q r))|(copy-list <list>)|`(a . ,<e>)|`(a ',<k>)
        (destructuring-bind (p (q) . r) (list* <e> (list <e>) <l>) (list p q r))
        (loop for (p . q) in <pairs> collect (list q p))|(loop for c across s collect c)
        (loop for v on <list> collect v)|(loop repeat 9 collect <list>)
        (loop for i below 30 collect <y>)|(sort (list <s> <s> <s>) #'string<)""",
    ),
    "pairs": ("""'((a . 1) (b 2) nil ("f" . 3) (1 . a))|'((dog 1 2) (1.0 x) (nil . 0))|nil""", ""),
    "t": (
        "t|nil",
        """(<compare> <n> <n>)|(<compare> <n> <n> <n>)|(<compare> <n>)|(<same> <e> <e>)
        (<same> <n> <n>)|(<same> <s> <s>)|(<same> <l> <l>)|(<same> <c> <c>)|(<same> <list> <list>)
        (let ((v <e>)) (<same> v v))|(<type> <e>)|(<sign> <n>)|(evenp <i>)|(oddp <i>)|(endp <l>)
        (<texts> <name> <name>)|(<letters> <c> <c>)|(<class> <c>)|(every <p> <l>)|(some <p> <l>)
        (every <order> <l> <l>)|(notany <p> <l>)|(notevery <p> <l>)|(boundp <y>)|(boundp 'gain)
        (subsetp <l> <l>)|(loop <for> always (< i 5))|(loop <for> never (> i 5))
        (loop <for> thereis (and (> i 2) i))""",
    ),
    "e": (
        "<i>|<n>|<s>|<y>|<c>|<t>|<list>",
        """<i>|<n>|<n>|<s>|<s>|<y>|<c>|<t>|<t>|<l>|<l>|<l>|<list>|<list>
        (<place> <list>)|(nth <k> <list>)
        (<path> <list>)|(elt <q> <k>)|(find <e> <q> <option>)|(find-if <p> <l> <range>)
        (find-if-not <p> <l>)|(position <e> <q> <option>)|(position <k> <l> <option>)
        (position-if <p> <l> <range>)|(position-if-not <p> <l>)|(search <s> <s>)|(search <l> <l>)
        (getf <list> <y>)|(getf '(a 1 :key 2) <y> <e>)|(identity <e>)|(if <t> <e> <e>)|(if <e> <e>)
        (when <t> <e> <e>)|(unless <t> <e>)|(and <e> <e>)|(or <t> <e>)|(and)|(or)|(progn)
        (cond (<t> <e>) (<e>))|(case <e> (1 'one) ((a "a" #\\a 2.5) 2) (nil 3) ((t nil) 4) (t <e>))
        (ecase <k> ((0 1) <e>) (2 <e>))|(prog1 <e> <e>)|(values <e> <e>)|(values)|(setf z <e>)
        (values-list <l>)|(let ((a <e>) (b a)) (list a b))|(let* ((a <e>) (b a)) (declare) b)
        (let* ((a 1) (f (lambda () a)) (a 2)) (funcall f))|((lambda (v) <e>) <e>)
        (block done (mapc (lambda (v) (return-from done <e>)) <l>) <e>)|(eval '(+ gain <k>))
        (dolist (e <l>) (if (> e 2) (return <e>)))|(read-from-string <word>)|(error "~a" <e>)
        (loop named all <for> do (loop <for2> when (> j i) do (return-from all (list i j))))
        (loop <for> when (> i 2) return <e>)|(digit-char-p <c>)|(apply #'values <l>)""",
    ),
    "q": ("<l>|<s>", "<l>|<s>|<list>"),
    "name": ("<s>|'dog|:key|<c>", "<s>|(eval (list 'quote <y>))|<c>"),
    "numeral": ('"12"|" -7 "|"+3"|"1_0"|"4x"|""|"1.5"|"٣"', ""),
    "word": (
        '"dog"|"a b"|"12 "|"1.5d0"|"(1 . 2)"|"(a (b)) c"|":k"|"1/2"|"1e3"|"nil"|"."|""|"#\\\\a"',
        "<s>",
    ),
    "bag": (r"""" "|"ab"|'(#\space #\a)""", ""),
    "round": ("round|floor|ceiling|truncate", ""),
    "compare": ("=|/=|<|>|<=|>=", ""),
    "same": ("eq|eql|equal|equalp", ""),
    "sign": ("zerop|plusp|minusp", ""),
    "type": (
        """not|null|atom|consp|listp|numberp|integerp|floatp|rationalp|realp|stringp|symbolp
        keywordp|characterp|functionp""",
        "",
    ),
    "texts": (
        """string=|string/=|string<|string>|string<=|string>=|string-equal|string-not-equal
        string-lessp|string-greaterp""",
        "",
    ),
    "letters": ("char=|char/=|char<|char>|char-equal", ""),
    "class": ("alpha-char-p|upper-case-p|lower-case-p", ""),
    "place": (
        "car|first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|cadr|caddr|cadddr",
        "",
    ),
    "path": ("caar|cdar|cddr|caaar|caadr|cadar|cdaar|cdadr|cddar|cdddr|cddddr", ""),
    "f": ("#'1+|#'-|'abs|(lambda (n) (mod n 3))|#'halves|#'later|(constantly 1)", ""),
    "p": ("#'evenp|'plusp|(lambda (n) (> n a))|(complement #'oddp)", ""),
    "op": ("#'+|#'-|'max|(lambda (p q) (- (* 2 p) q))", ""),
    "order": ("#'<|#'>|'<=", ""),
    "test": ("|||:test #'equal|:test 'equalp|:test-not #'eql|:key #'identity|:key nil", ""),
    "range": ("||:from-end t|:start 1|:end 2|:start 1 :end nil :from-end t|:key <f>", ""),
    "option": ("<test>|<range>", ""),
    "for": ("for i in <l>|for i <steps>|as i in <l> by #'cddr|:for i :in <l>", ""),
    "for2": ("for j in <l>|for j from 1 to 6|for j = (* 2 i) repeat 4|for j below i", ""),
    "steps": (
        """from <k> to 5|below <k>|from 1 upto 9 by 3|from 5 downto <k>|downfrom 4 above -3 by 2
        to <k>|upfrom 1 below 4|from 3 to 1|by 2 to 7 from <k>|fixnum from 0 to <k>""",
        "",
    ),
    "filter": ("||when (evenp i)|unless (> i 2)|if <t>", ""),
    "stop": ("while (< i 4)|until (> i <k>)", ""),
    "total": ("sum|summing|maximize|minimize", ""),
}
_FORMS = {
    kind: [re.split(r"\||\n *", text) if text else [] for text in texts]
    for kind, texts in KINDS.items()
}


def _expression(random, kind, depth):
    simple, nested = _FORMS[kind]
    if kind in "inlsc" and depth > 0 and random.random() < 0.02:
        return _expression(random, "e", 0)  # Of the wrong type, most likely.
    form = random.choice(nested if nested and depth > 0 else simple)
    depths = [depth] if re.fullmatch(r"<\w+>", form) else [0, depth - 1]
    return re.sub(
        r"<(\w+)>", lambda hole: _expression(random, hole[1], random.choice(depths)), form
    )


def expressions(seed, count):
    """Each also gives the variables afterwards, which shows what it changed."""
    random = Random(seed)
    forms = (_expression(random, "e", random.randint(1, 4)) for _ in range(count))
    return [f"(let ({VARIABLES}) (list {form} a b l m gain *items*))" for form in forms]


def our_value(expression):
    """Return the printed value, or None for an error."""
    rule = f'(p a ==> !eval! (model-output "~s" {expression}) !stop!)'
    lines = []
    try:
        simulation = Simulation(compile_model(f"{PRELUDE} (define-model m {rule})"))
        simulation.watch(lines.append)
        simulation.run(1)
    except WorkbenchError:
        return None
    return next(line.text for line in lines if not line.module)


_DRIVER = """
(with-open-file (in "in" :external-format :utf-8)
  (with-open-file (out "out" :direction :output :external-format :utf-8)
    (loop for form = (read in nil) while form do
      (setf gain 2 *items* (list 4 1 3))
      (format out "~a~c"
        (handler-case (sb-ext:with-timeout 20
                        (let ((*print-length* 20000) (*print-level* 50))
                          (prin1-to-string (eval form))))
          (serious-condition () ""))
        (code-char 0)))))
"""


def sbcl_values(forms):
    with TemporaryDirectory() as folder:
        Path(folder, "in").write_text("\n".join(forms), encoding="utf-8")
        Path(folder, "run.lisp").write_text(PRELUDE + _DRIVER, encoding="utf-8")
        command = ["sbcl", "--non-interactive", "--load", "run.lisp"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        answers = Path(folder, "out").read_text(encoding="utf-8").split("\0")[:-1]
    return [answer or None for answer in answers]


if __name__ == "__main__":
    forms, score = expressions(int(sys.argv[1]), int(sys.argv[2])), Counter()
    answers = dict(zip(forms, sbcl_values(forms), strict=True))
    for form, theirs in answers.items():
        ours = our_value(form)
        agreed = "the same value" if theirs else "both errors"
        verdict = agreed if ours == theirs else "WRONG" if ours else "refused"
        score[verdict] += 1
        if ours != theirs:
            print(verdict, form.replace(VARIABLES, ""), f"\n  ours {ours!r}\n  SBCL {theirs!r}")
    print(dict(score))
    for name in sys.argv[3:]:
        Path(name).write_text(json.dumps(answers, indent=0, ensure_ascii=False), encoding="utf-8")
