<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Prices;

class Option
{
    public function __construct(
        private readonly string $title,
        private readonly bool $required,
        private readonly bool $multiple,
        private readonly array $choices,
    ) {
    }

    /** @return string */
    public function getTitle(): string
    {
        return $this->title;
    }

    /** @return bool */
    public function getRequired(): bool
    {
        return $this->required;
    }

    /** @return bool */
    public function getMultiple(): bool
    {
        return $this->multiple;
    }

    /** @return \Storehand\Companion\Api\Data\Prices\Choice[] */
    public function getChoices(): array
    {
        return $this->choices;
    }
}
