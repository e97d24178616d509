;; One episode of the project's task. The model starts it whenever it is reset.
;; Each screen has what to :show, the :ms until the next one, and the response
;; that brings the next one (:next-on, with t for any). It is scored if it has
;; a correct :key, words to :say, or is :no-go. Speech counts where it :hears.
;; :rewards are for a wrong answer and the right one, and :if-wrong is shown
;; instead after a wrong one.
(defvar *task-screens*)
(defvar *task-window*)
(defvar *task-features*)
(defvar *task-left*)
(defvar *task-timer*)
(defvar *task-onset*)
(defvar *task-is-open*)
(defvar *task-was-right*)

(defun score-task-screen (response)
  (destructuring-bind (&key key say rewards &allow-other-keys) (first *task-left*)
    (when *task-is-open*
      (setf *task-is-open* nil *task-was-right* (equalp response (or key say)))
      (let ((reward (if *task-was-right* (second rewards) (first rewards))))
        (when reward (trigger-reward reward))))))

(defun show-task-screen ()
  (destructuring-bind (&key show ms key say no-go if-wrong &allow-other-keys) (first *task-left*)
    (when (and if-wrong (not *task-was-right*)) (setf show (first if-wrong)))
    (setf *task-is-open* (or key say no-go) *task-onset* (mp-time-ms))
    (clear-exp-window *task-window*)
    (when *task-features* (apply 'delete-visicon-features *task-features*))
    (setf *task-features* nil)
    (dolist (item show)
      (if (stringp (first item))
          (destructuring-bind (text x y color) item
            (add-text-to-exp-window *task-window* text :x x :y y :color color))
          (push (first (add-visicon-features (copy-tree item))) *task-features*)))
    (when *task-timer* (delete-event *task-timer*))
    (setf *task-timer*
          (and ms (rest *task-left*)
               (schedule-event-relative ms 'time-task-screen-out :time-in-ms t
                                        :priority :max :maintenance t :output nil)))))

(defun next-task-screen ()
  (score-task-screen nil)
  (pop *task-left*)
  (show-task-screen))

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
  (unless (getf (first *task-left*) :say)
    (answer-task-screen (string key))))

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
    (monitor-act-r-command "output-key" "take-task-key")
    (monitor-act-r-command "output-speech" "take-task-speech"))
  (setf *task-window* (open-exp-window "Task" :visible nil :x 0 :y 0 :width 1000 :height 800)
        *task-left* *task-screens* *task-timer* nil *task-was-right* nil *task-features* nil)
  (install-device *task-window*)
  (show-task-screen))
