<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Returns;

class Setup
{
    public function __construct(
        private readonly array $choices,
        private readonly array $policies,
    ) {
    }

    /** @return \Storehand\Companion\Api\Data\Returns\Choice[] */
    public function getChoices(): array
    {
        return $this->choices;
    }

    /** @return \Storehand\Companion\Api\Data\Returns\Policy[] */
    public function getPolicies(): array
    {
        return $this->policies;
    }
}
