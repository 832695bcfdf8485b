// own_communicator DATA MODEL OUT: the even ranks fit a model, and the odd ranks stay free for other work.
#include <hopfit/fit.hpp>
#include <hopfit/mpi.hpp>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  if (rank % 2 == 0) {
    hopfit::Session session = hopfit::make_session(half);
    hopfit::lead(session, [&] {  // runs on the first rank, while the others do its batches
      hopfit::FitOptions options;
      options.data.path = argv[1];
      options.model.model = argv[2];
      options.output.path = argv[3];
      std::cout << hopfit::fit(options, session).parameters << " parameters on " << session.ranks()
                << " ranks\n";
    });
  }
  MPI_Comm_free(&half);
  MPI_Finalize();
}
