<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Email;

use Magento\Config\Model\Config\Source\Email\Template as TemplateSource;
use Storehand\Companion\Api\Data\Email\Usage;
use Storehand\Companion\Model\Config\Fields;
use Storehand\Companion\Model\Config\Scopes;
use Storehand\Companion\Model\Config\Values;

/**
 * Which settings choose which template. Magento's own list leaves out the header and the footer.
 */
class Usages
{
    private const IN_DESIGN = [
        'design/email/header_template' => 'Design > Transactional Emails > Header Template',
        'design/email/footer_template' => 'Design > Transactional Emails > Footer Template',
    ];

    /** @var array<string, string>|null */
    private ?array $labels = null;

    public function __construct(
        private readonly Fields $fields,
        private readonly Values $values,
        private readonly Scopes $scopes,
    ) {
    }

    /**
     * @param string $template A record's id, or a built-in template's code.
     * @return Usage[]
     */
    public function of(string $template): array
    {
        $usages = [];
        $default = $this->scopes->get();
        foreach ($this->labels() as $path => $label) {
            if ($this->values->current($path, $default)->getValue() === $template) {
                $usages[] = new Usage($path, $label, $default->type, $default->id);
            }
            foreach ($this->values->overrides($path, $default) as $each) {
                if ($each->getValue() === $template) {
                    $usages[] = new Usage($path, $label, $each->getScope(), $each->getScopeId());
                }
            }
        }
        return $usages;
    }

    /** @return Usage[] The settings that a module gives this built-in template. */
    public function meantFor(?string $code): array
    {
        $usages = [];
        $default = $this->scopes->get();
        foreach ($this->labels() as $path => $label) {
            if ($this->values->inherited($path, $default)->getValue() === $code) {
                $usages[] = new Usage($path, $label, $default->type, $default->id);
            }
        }
        return $usages;
    }

    /** @return string[] The ids and codes that a setting has, in any scope. */
    public function chosenAt(string $path): array
    {
        $default = $this->scopes->get();
        $values = [$this->values->current($path, $default), ...$this->values->overrides($path, $default)];
        return array_filter(array_map(fn ($each) => $each->getValue(), $values));
    }

    /** @return array<string, string> */
    private function labels(): array
    {
        if ($this->labels === null) {
            $this->labels = self::IN_DESIGN;
            foreach ($this->fields->all() as $path => $field) {
                if (is_a($field->declared['source_model'] ?? '', TemplateSource::class, true)) {
                    $this->labels[$path] = "$field->location > $field->label";
                }
            }
        }
        return $this->labels;
    }
}
