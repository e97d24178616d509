;; One episode of the project's task. The model starts it whenever it is reset.
;; Each screen has what to :show, the :ms until the next one, and the response
;; that brings the next one (:next-on, with t for any). It is scored if it has
;; a correct :key, words to :say, or is :no-go. Speech counts where it :hears.
;; :rewards are for a wrong answer and the right one, and :if-wrong is shown
;; instead after a wrong one. A :sound is played as it appears. A click on one
;; of its :targets is a response, and :click is the correct one.
;; If trials have :reset, run the model with (run-task-trials seconds).
(defvar *task-screens*)
(defvar *task-window*)
(defvar *task-features*)
(defvar *task-left*)
(defvar *task-timer*)
(defvar *task-onset*)
(defvar *task-is-open*)
(defvar *task-was-right*)
(defvar *task-after-reset* nil)

(defun score-task-screen (response)
  (destructuring-bind (&key key say click rewards &allow-other-keys) (first *task-left*)
    (when *task-is-open*
      (setf *task-is-open* nil *task-was-right* (equalp response (or key say click)))
      (let ((reward (if *task-was-right* (second rewards) (first rewards))))
        (when reward (trigger-reward reward))))))

(defun show-task-screen ()
  (destructuring-bind (&key show sound ms key say click no-go if-wrong &allow-other-keys)
      (first *task-left*)
    (when (and if-wrong (not *task-was-right*)) (setf show (first if-wrong)))
    (setf *task-is-open* (or key say click no-go) *task-onset* (mp-time-ms))
    (clear-exp-window *task-window*)
    (when *task-features* (apply 'delete-visicon-features *task-features*))
    (setf *task-features* nil)
    (dolist (item show)
      (if (stringp (first item))
          (destructuring-bind (text x y color) item
            (add-text-to-exp-window *task-window* text :x x :y y :color color))
          (push (first (add-visicon-features (copy-tree item))) *task-features*)))
    (when sound (apply (first sound) (rest sound)))
    (when *task-timer* (delete-event *task-timer*))
    (setf *task-timer*
          (and ms (rest *task-left*)
               (schedule-event-relative ms 'time-task-screen-out :time-in-ms t
                                        :priority :max :maintenance t :output nil)))))

(defun next-task-screen ()
  (score-task-screen nil)
  (pop *task-left*)
  (cond ((getf (first *task-left*) :reset)
         (setf *task-after-reset* *task-left*)
         (schedule-break-relative 0 :priority :max))
        (t (show-task-screen))))

;; ACT-R cannot reset a model during a run, so each trial is a run of its own.
(defun run-task-trials (seconds)
  (setf *task-after-reset* nil)
  (loop do (reset) (run seconds) while *task-after-reset*))

(defun time-task-screen-out ()
  (setf *task-timer* nil)
  (next-task-screen))

;; The last screen stays up, but a response after its time-out does not count.
(defun answer-task-screen (response)
  (destructuring-bind (&key ms next-on &allow-other-keys) (first *task-left*)
    (unless (and ms (null (rest *task-left*)) (>= (mp-time-ms) (+ *task-onset* ms)))
      (score-task-screen response))
    (when (and (rest *task-left*) (or (eq next-on t) (equalp response next-on)))
      (next-task-screen))))

(defun take-task-key (model key)
  (declare (ignore model))
  (unless (or (getf (first *task-left*) :say) (getf (first *task-left*) :click))
    (answer-task-screen (string key))))

(defun take-task-click (model place finger)
  (declare (ignore model finger))
  (dolist (target (getf (first *task-left*) :targets))
    (destructuring-bind (response left top right bottom) target
      (when (and (<= left (elt place 0) right) (<= top (elt place 1) bottom))
        (return (answer-task-screen response))))))

(defun single-spaced-task-words (words)
  (let ((at (search "  " words)))
    (if at
        (single-spaced-task-words (remove-if 'identity words :start at :count 1))
        (string-trim " " words))))

(defun take-task-speech (model words)
  (declare (ignore model))
  (when (getf (first *task-left*) :hears)
    (answer-task-screen (single-spaced-task-words words))))

(defun start-task-screens ()
  (unless (check-act-r-command "take-task-key")
    (add-act-r-command "take-task-key" 'take-task-key)
    (add-act-r-command "take-task-speech" 'take-task-speech)
    (add-act-r-command "take-task-click" 'take-task-click)
    (monitor-act-r-command "click-mouse" "take-task-click")
    (monitor-act-r-command "output-key" "take-task-key")
    (monitor-act-r-command "output-speech" "take-task-speech"))
  (setf *task-window* (open-exp-window "Task" :visible nil :x 0 :y 0 :width 1000 :height 800)
        *task-left* (or *task-after-reset* *task-screens*) *task-after-reset* nil
        *task-timer* nil *task-was-right* nil *task-features* nil)
  (install-device *task-window*)
  (when (and (some (lambda (screen) (getf screen :click)) *task-screens*)
             (not (find "mouse" (current-devices "motor") :key 'third :test 'equalp)))
    (install-device '("motor" "cursor" "mouse")))
  (show-task-screen))
