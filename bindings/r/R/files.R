write_hopfit <- function(model, folder, force = FALSE) {
  .Call(C_save, handle_of(model), check_path(folder, "folder"), check_flag(force, "force"))
  invisible(model)
}

read_hopfit <- function(folder) new_hopfit(.Call(C_load, check_path(folder, "folder")))

export <- function(model, file, format = NULL, force = FALSE) {
  relay(.Call(C_export_to, handle_of(model), check_path(file, "file"), check_flag(force, "force"),
              option_texts(format = format))$warnings)
  invisible(file)
}

report <- function(model, file = tempfile(fileext = ".html"), data = NULL, title = deparse1(substitute(model)),
                   force = FALSE, groups = NULL, ...) {
  handle <- handle_of(model)
  path <- check_path(file, "file")
  if (!check_flag(force, "force") && isTRUE(file.size(path) > 0)) {
    refuse("'%s' exists already; `force = TRUE` replaces it", file)
  }
  options <- option_texts(...)
  selected <- if (!is.null(data) || !is.null(model$data)) data_for(model, data, options)
  page <- .Call(C_report, handle, selected, title, groups_for(model, groups),
                if (is.null(selected)) options else selected$rest)
  relay(notes = c(page$verdict, page$notes))
  writeBin(charToRaw(page$html), path)
  invisible(file)
}
