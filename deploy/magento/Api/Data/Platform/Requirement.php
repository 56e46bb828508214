<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Platform;

class Requirement
{
    public function __construct(
        private readonly string $name,
        private readonly string $constraint,
    ) {
    }

    /** @return string */
    public function getName(): string
    {
        return $this->name;
    }

    /** @return string */
    public function getConstraint(): string
    {
        return $this->constraint;
    }
}
