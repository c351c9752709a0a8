import { useMutation } from "@tanstack/react-query";
import type { Failure } from "../feedback/failure";
import { failureOf } from "../feedback/failure";

/** An action that the person sets off, with its progress and its failure. */
export function useAction<Output, Input = void>(action: (input: Input) => Promise<Output>) {
  return useMutation<Output, Failure, Input>({
    mutationFn: (input) => action(input).catch((thrown) => Promise.reject(failureOf(thrown))),
  });
}
